package mrsql;

import java.io.File;
import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Partitioner;

/** Runs each pass as a MapReduce job whose Mapper and Reducer are the identities. */
public final class HadoopBroker extends Broker {
    private static final String MAP_MEMORY = "mapreduce.map.memory.mb";
    private static final String REDUCE_MEMORY = "mapreduce.reduce.memory.mb";
    private static final String HEAP_SHARE = "mapreduce.job.heap.memory-mb.ratio";
    private static final long JVM_MEGABYTES = 1024;
    private static final long HEAP_MEGABYTES = 640;

    private Job running;

    public static void main(String[] arguments) throws Exception {
        new HadoopBroker().run(arguments);
    }

    public static final class ByKey extends Partitioner<LongWritable, BytesWritable> {
        @Override
        public int getPartition(LongWritable key, BytesWritable blocks, int reducers) {
            return TaskInput.reducerOf(key.get());
        }
    }

    @Override
    Configuration connect(Map<String, String> keys, long taskMegabytes) {
        JobConf configuration = new JobConf();
        keys.forEach(configuration::set);
        if (configuration.getInt(MAP_MEMORY, -1) < 0 && configuration.getInt(REDUCE_MEMORY, -1) < 0) {
            // A container must hold the native task beside its JVM.
            long container = JVM_MEGABYTES + taskMegabytes;
            configuration.setLong(MAP_MEMORY, container);
            configuration.setLong(REDUCE_MEMORY, container);
            configuration.setDouble(HEAP_SHARE, (double) HEAP_MEGABYTES / container);
        }
        configuration.setIfUnset("mapreduce.map.env.LC_ALL", LOCALE);
        configuration.setIfUnset("mapreduce.reduce.env.LC_ALL", LOCALE);
        if (configuration.get("mapreduce.framework.name", "local").equals("local")) {
            String cores = Integer.toString(Runtime.getRuntime().availableProcessors());
            configuration.setIfUnset("mapreduce.local.map.tasks.maximum", cores);
            configuration.setIfUnset("mapreduce.local.reduce.tasks.maximum", cores);
            configuration.set("mapreduce.cluster.local.dir", new File(scratch, "local").getPath());
            configuration.set("mapreduce.jobtracker.staging.root.dir", new File(scratch, "jobs").getPath());
            configuration.set(TaskProcess.SCRATCH, scratch.getPath());
        }
        return configuration;
    }

    @Override
    void submit(Job job) throws Exception {
        job.setJarByClass(HadoopBroker.class);
        job.setPartitionerClass(ByKey.class);
        job.submit();
        running = job;
    }

    @Override
    float[] poll(long milliseconds) throws Exception {
        Thread.sleep(milliseconds);
        if (!running.isComplete())
            return new float[] { running.mapProgress(), running.reduceProgress() };
        Job ended = running;
        running = null;
        if (!ended.isSuccessful())
            throw new IOException(ended.getJobID() + " ended as " + ended.getJobState() + ": "
                                  + ended.getStatus().getFailureInfo());
        return null;
    }

    @Override
    void kill() throws Exception {
        if (running == null)
            return;
        running.killJob();
        while (!running.isComplete())
            Thread.sleep(POLL_MILLISECONDS);
        running = null;
    }

    @Override
    void disconnect() {}
}
