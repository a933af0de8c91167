# The jar through which mrsql submits jobs. It is compiled against the engines that are installed.
JAR := $(BUILD)/mrsql.jar
JAVA_SOURCES := $(wildcard cluster/java/mrsql/*.java)

# Spark's own script knows its home, also where pip or conda has put it.
SPARK_FINDER = $(wildcard $(patsubst %/spark-submit,%/find-spark-home,$(realpath $(shell command -v spark-submit))))
SPARK = $(or $(SPARK_HOME),$(if $(SPARK_FINDER),$(shell bash -c '. "$$0" && echo "$$SPARK_HOME"' $(SPARK_FINDER))))
HAS_SPARK = $(wildcard $(SPARK:%=%/jars/spark-core*))
HADOOP = $(firstword $(wildcard $(HADOOP_HOME:%=%/bin/hadoop)) $(shell command -v hadoop))
JAVA_CLASSPATH = $(if $(HAS_SPARK),$(SPARK)/jars/*:)$(if $(HADOOP),$(shell $(HADOOP) classpath))

$(JAR): $(JAVA_SOURCES)
	@mk/packages check java
	@[ -n '$(HAS_SPARK)$(HADOOP)' ] || \
		{ echo 'Put hadoop or spark-submit on PATH, or set HADOOP_HOME or SPARK_HOME.' >&2; exit 1; }
	rm -rf $(BUILD)/java
	javac --release 8 -proc:none -Xlint:all,-options,-path,-classfile $(JAVA_FLAGS) -cp '$(JAVA_CLASSPATH)' \
		-d $(BUILD)/java $(if $(HAS_SPARK),$^,$(filter-out %/SparkBroker.java,$^))
	jar cf $@ -C $(BUILD)/java .

cluster: $(BINARY) $(JAR) ## Build the jar for --engine hadoop and --engine spark

# conda-forge's pyspark holds Spark, and Hadoop's client with its local job runner. Its Python is not needed.
FETCHED_SPARK := $(abspath $(BUILD))/spark/pyspark
TESTED_SPARK = $(if $(HAS_SPARK),$(abspath $(SPARK)),$(FETCHED_SPARK))
WITH_SPARK = SPARK_HOME=$(TESTED_SPARK) MRSQL_JAR=$(abspath $(JAR)) PYTHONPATH=tests/cluster

$(FETCHED_SPARK):
	micromamba create -q -y -p $(@D) --no-deps --override-channels -c conda-forge pyspark=4.1

tested-cluster:
	@mk/packages install build test java
	@+$(SUBMAKE) -s $(TESTED_SPARK)
	@+$(WITH_SPARK) $(SUBMAKE) -s cluster JAVA_FLAGS=-Werror

test-cluster: tested-cluster ## The cluster engines on loopback, fetching Spark with micromamba if there is none
	HADOOP_HOME=$(abspath tests/cluster/mock) MRSQL_JAR=/dev/null \
		tests/run_sql.py --with='--engine hadoop --engine-option reducers=3 --split-size 1K' \
		$(addprefix tests/sql/,aggregate planner scan source transform window)
	$(WITH_SPARK) tests/run_cli.py tests/cluster/test_*.py

bench-cluster: tested-cluster ## Time --engine spark beside Spark SQL on loopback
	$(WITH_SPARK) tests/cluster/benchmark.py

.PHONY: cluster tested-cluster test-cluster bench-cluster
