package mrsql;

import java.io.IOException;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Gathers an attempt's records, runs the native task on them, and gives what that leaves to the committer. */
public final class TaskOutput extends FileOutputFormat<LongWritable, BytesWritable> {
    @Override
    public FileOutputCommitter getOutputCommitter(TaskAttemptContext context) throws IOException {
        return new FileOutputCommitter(getOutputPath(context), context);
    }

    @Override
    public RecordWriter<LongWritable, BytesWritable> getRecordWriter(TaskAttemptContext attempt) throws IOException {
        TaskProcess process = new TaskProcess(attempt);
        return new RecordWriter<LongWritable, BytesWritable>() {
            private boolean isClosed;
            private boolean hasInput = attempt.getNumReduceTasks() > 0; // A reducer may well have no rows.

            @Override
            public void write(LongWritable key, BytesWritable value) throws IOException {
                process.feed(value);
                hasInput = true;
            }

            @Override
            public void close(TaskAttemptContext context) throws IOException, InterruptedException {
                if (isClosed) // Hadoop closes a writer again after a failure.
                    return;
                isClosed = true;
                try (TaskProcess task = process) {
                    if (hasInput)
                        task.upload(task.run("finish"), getOutputCommitter(attempt).getWorkPath());
                }
            }
        };
    }
}
