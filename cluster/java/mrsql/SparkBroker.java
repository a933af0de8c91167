package mrsql;

import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapreduce.Job;
import org.apache.spark.Partitioner;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkJobInfo;
import org.apache.spark.SparkStageInfo;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/** Runs each pass as a Spark job over the same input and output formats that Hadoop uses. */
public final class SparkBroker extends Broker {
    private static final long JVM_OVERHEAD_MEGABYTES = 384;

    private JavaSparkContext spark;
    private int submitted;
    private Thread thread;
    private FutureTask<Void> running;

    public static void main(String[] arguments) throws Exception {
        new SparkBroker().run(arguments);
    }

    private static final class ByKey extends Partitioner {
        private static final long serialVersionUID = 1;
        private final int reducers;

        ByKey(int reducers) {
            this.reducers = reducers;
        }

        @Override
        public int numPartitions() {
            return reducers;
        }

        @Override
        public int getPartition(Object key) {
            return TaskInput.reducerOf((Long) key);
        }
    }

    @Override
    Configuration connect(Map<String, String> keys, long taskMegabytes) {
        SparkConf settings = new SparkConf();
        // A container must hold the native tasks beside its JVM.
        long overhead = JVM_OVERHEAD_MEGABYTES + taskMegabytes * settings.getInt("spark.executor.cores", 1);
        settings.setIfMissing("spark.executor.memoryOverhead", overhead + "m");
        settings.setIfMissing("spark.executorEnv.LC_ALL", LOCALE);
        spark = new JavaSparkContext(settings);
        keys.forEach((key, value) -> {
            if (!key.startsWith("spark."))
                spark.hadoopConfiguration().set(key, value);
        });
        if (spark.isLocal())
            spark.hadoopConfiguration().set(TaskProcess.SCRATCH, scratch.getPath());
        return spark.hadoopConfiguration();
    }

    private String group() {
        return "mrsql-" + submitted;
    }

    private void runJob(Job job) {
        spark.setJobGroup(group(), job.getJobName(), true);
        JavaPairRDD<LongWritable, BytesWritable> records =
            spark.newAPIHadoopRDD(job.getConfiguration(), TaskInput.class, LongWritable.class, BytesWritable.class);
        if (job.getNumReduceTasks() > 0) // Spark cannot shuffle Writables.
            records = records.mapToPair(pair -> new Tuple2<>(pair._1().get(), pair._2().getBytes()))
                          .repartitionAndSortWithinPartitions(new ByKey(job.getNumReduceTasks()))
                          .mapToPair(pair -> new Tuple2<>(new LongWritable(pair._1()), new BytesWritable(pair._2())));
        records.saveAsNewAPIHadoopDataset(job.getConfiguration());
    }

    @Override
    void submit(Job job) {
        submitted++;
        running = new FutureTask<>(() -> runJob(job), null);
        thread = new Thread(running);
        thread.start();
    }

    @Override
    float[] poll(long milliseconds) throws Exception {
        thread.join(milliseconds);
        if (running.isDone()) {
            running.get();
            return null;
        }
        float[] done = new float[2];
        for (int id : spark.statusTracker().getJobIdsForGroup(group())) {
            SparkJobInfo job = spark.statusTracker().getJobInfo(id);
            int[] stages = job == null ? new int[0] : job.stageIds();
            Arrays.sort(stages);
            for (int i = 0; i < Math.min(stages.length, done.length); i++) {
                SparkStageInfo stage = spark.statusTracker().getStageInfo(stages[i]);
                done[i] = stage == null ? 0 : (float) stage.numCompletedTasks() / stage.numTasks();
            }
        }
        return done;
    }

    @Override
    void kill() throws InterruptedException {
        // Again and again, since the job may not have reached the scheduler yet.
        while (thread != null && thread.isAlive()) {
            spark.cancelJobGroup(group());
            thread.join(POLL_MILLISECONDS);
        }
    }

    @Override
    void disconnect() {
        if (spark != null)
            spark.stop();
    }
}
