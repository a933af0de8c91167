package mrsql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.security.TokenCache;

/**
 * Makes a split of each task that the submitter has listed. In a job with reducers, reading one runs the native
 * task that routes blocks to them. Otherwise its one record is the task's description, for TaskOutput to run.
 */
public final class TaskInput extends InputFormat<LongWritable, BytesWritable> {
    private static final long END_OF_RECORDS = -1;

    /** A key is the reducer, then the routing task, then a sequence number: sorted, that is input order. */
    static int reducerOf(long key) {
        return (int) (key >>> 48);
    }

    public static final class Split extends InputSplit implements Writable {
        private BytesWritable task = new BytesWritable();
        private long size;
        private String[] hosts = {};

        @Override
        public long getLength() {
            return Math.max(size, 1); // Spark drops an empty split.
        }

        @Override
        public String[] getLocations() {
            return hosts;
        }

        @Override
        public void write(DataOutput out) throws IOException {
            task.write(out);
        }

        @Override
        public void readFields(DataInput in) throws IOException {
            task.readFields(in);
        }
    }

    @Override
    public List<InputSplit> getSplits(JobContext context) throws IOException {
        Storage storage = new Storage(context.getConfiguration());
        Path list = new Path(Storage.path(context.getConfiguration().get(TaskProcess.PASS)), "tasks");
        List<InputSplit> splits = new ArrayList<>();
        Set<Path> folders = new HashSet<>(Collections.singleton(list.getParent()));
        try (DataInputStream in = storage.systemOf(list).open(list)) {
            for (int count = in.readInt(); count > 0; count--) {
                Split split = new Split();
                split.task = new BytesWritable(Channel.readWord(in));
                String file = new String(Channel.readWord(in), UTF_8);
                long offset = in.readLong();
                split.size = in.readLong();
                if (!file.isEmpty()) {
                    split.hosts = hostsOf(storage, Storage.path(file), offset + split.size / 2);
                    folders.add(Storage.path(file).getParent());
                }
                splits.add(split);
            }
        }
        // Under Kerberos, tasks need a token for each file system that they read.
        TokenCache.obtainTokensForNamenodes(context.getCredentials(), folders.toArray(new Path[0]),
                                            context.getConfiguration());
        return splits;
    }

    private static String[] hostsOf(Storage storage, Path file, long offset) throws IOException {
        BlockLocation[] blocks = storage.systemOf(file).getFileBlockLocations(file, offset, 1);
        return blocks.length == 0 ? new String[0] : blocks[0].getHosts();
    }

    @Override
    public RecordReader<LongWritable, BytesWritable> createRecordReader(InputSplit split, TaskAttemptContext context) {
        return new Reader();
    }

    private static final class Reader extends RecordReader<LongWritable, BytesWritable> {
        private final LongWritable key = new LongWritable();
        private BytesWritable value;
        private DataInputStream routed;
        private boolean hasEnded;

        @Override
        public void initialize(InputSplit split, TaskAttemptContext context) throws IOException, InterruptedException {
            value = ((Split) split).task;
            if (context.getNumReduceTasks() == 0)
                return;
            try (TaskProcess process = new TaskProcess(context)) {
                process.feed(value);
                routed = new DataInputStream(new BufferedInputStream(new FileInputStream(process.run("route"))));
            }
        }

        @Override
        public boolean nextKeyValue() throws IOException {
            if (hasEnded)
                return false;
            if (routed == null) {
                hasEnded = true;
                return true;
            }
            key.set(routed.readLong());
            hasEnded = key.get() == END_OF_RECORDS;
            if (!hasEnded)
                value = new BytesWritable(Channel.readWord(routed));
            return !hasEnded;
        }

        @Override
        public LongWritable getCurrentKey() {
            return key;
        }

        @Override
        public BytesWritable getCurrentValue() {
            return value;
        }

        @Override
        public float getProgress() {
            return hasEnded && routed != null ? 1 : 0;
        }

        @Override
        public void close() throws IOException {
            if (routed != null)
                routed.close();
        }
    }
}
