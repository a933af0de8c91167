# The jar through which mrsql submits jobs. It is compiled against the engines that are installed.
JAR := $(BUILD)/mrsql.jar
SPARK_JARS = $(wildcard $(or $(SPARK_HOME),$(dir $(realpath $(shell command -v spark-submit)))..)/jars/spark-core*)
HADOOP = $(firstword $(wildcard $(HADOOP_HOME:%=%/bin/hadoop)) $(shell command -v hadoop))
JAVA_CLASSPATH = $(if $(SPARK_JARS),$(dir $(SPARK_JARS))*,$(if $(HADOOP),$(shell $(HADOOP) classpath)))
JAVA_SOURCES := $(wildcard cluster/java/mrsql/*.java)

$(JAR): $(JAVA_SOURCES)
	@mk/packages check java
	@[ -n '$(JAVA_CLASSPATH)' ] || { echo 'Put hadoop or spark-submit on PATH, or set HADOOP_HOME or SPARK_HOME.' >&2; exit 1; }
	rm -rf $(BUILD)/java
	javac --release 8 -proc:none -Xlint:all,-options,-path,-classfile $(JAVA_FLAGS) -cp '$(JAVA_CLASSPATH)' \
		-d $(BUILD)/java $(if $(SPARK_JARS),$^,$(filter-out %/SparkBroker.java,$^))
	jar cf $@ -C $(BUILD)/java .

cluster: $(BINARY) $(JAR) ## Build the jar for --engine hadoop and --engine spark

# conda-forge's pyspark holds Spark, and Hadoop's client with its local job runner. Its Python is not needed.
FETCHED_SPARK := $(abspath $(BUILD))/spark/pyspark
TESTED_SPARK = $(if $(SPARK_JARS),$(abspath $(dir $(SPARK_JARS))..),$(FETCHED_SPARK))

$(FETCHED_SPARK):
	micromamba create -q -y -p $(@D) --no-deps --override-channels -c conda-forge pyspark=4.1

test-cluster: ## The cluster engines on loopback, fetching Spark with micromamba if there is none
	@mk/packages install build test java
	@+$(SUBMAKE) -s $(TESTED_SPARK)
	@+SPARK_HOME=$(TESTED_SPARK) $(SUBMAKE) -s cluster JAVA_FLAGS=-Werror
	SPARK_HOME=$(TESTED_SPARK) MRSQL_JAR=$(abspath $(JAR)) tests/run_cli.py tests/cluster/test_*.py

.PHONY: cluster test-cluster
