package mrsql;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/**
 * The one JVM beside a submitting mrsql, which reaches files and submits jobs for it. However mrsql ends, its
 * end of the channel closes; the broker then kills the running job and removes every temporary file.
 */
abstract class Broker implements Channel.Service {
    /** A JVM spells the names of files as its locale does. */
    static final String LOCALE = "C.UTF-8";
    static final long POLL_MILLISECONDS = 20;
    private static final long LONGEST_POLL_MILLISECONDS = 200;

    /** The engine's own configuration, with the user's keys. Called once, first. */
    abstract Configuration connect(Map<String, String> keys, long taskMegabytes);

    abstract void submit(Job job) throws Exception;

    /** Waits up to so long. Returns null once the job has succeeded, else the map and reduce fractions done. */
    abstract float[] poll(long milliseconds) throws Exception;

    /** Returns when the job, if any, has stopped. */
    abstract void kill() throws Exception;

    abstract void disconnect();

    File scratch;
    private Configuration configuration;
    private Storage storage;
    private long submitted;
    private final Set<Path> temporary = new LinkedHashSet<>();

    /** The arguments are the requests' pipe, the replies' pipe, and a local folder that is ours to remove. */
    final void run(String[] arguments) throws Exception {
        scratch = new File(arguments[2]);
        try (InputStream in = new FileInputStream(arguments[0]);
             OutputStream out = new FileOutputStream(arguments[1])) {
            try {
                Channel.serve(in, out, this);
            } finally {
                tidyUp();
            }
        } catch (IOException fault) {
            fault.printStackTrace();
        } finally {
            System.exit(0); // The engines leave threads behind.
        }
    }

    private void tidyUp() throws Exception {
        try {
            kill();
            disconnect();
        } finally {
            for (Path path : temporary)
                storage.remove(path);
            FileUtil.fullyDelete(scratch);
        }
    }

    @Override
    public final List<?> answer(List<String> request) throws Exception {
        switch (request.get(0)) {
        case "open":
            return open(Long.parseLong(request.get(1)), request.get(2), request.subList(3, request.size()));
        case "put":
            storage.upload(new File(request.get(1)), Storage.path(request.get(2)));
            break;
        case "hold":
            hold(Storage.path(request.get(1)));
            break;
        case "remove":
            storage.remove(Storage.path(request.get(1)));
            temporary.remove(Storage.path(request.get(1)));
            break;
        case "replace":
            storage.replace(Storage.path(request.get(1)), Storage.path(request.get(2)),
                            Storage.path(request.get(3)));
            break;
        case "submit":
            submitted = System.nanoTime();
            submit(describeJob(request.get(1), request.get(2), request.get(3), request.get(4)));
            break;
        case "poll":
            // A long job is asked about less often, but never so seldom that Ctrl-C has to wait.
            long age = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - submitted);
            float[] done = poll(Math.min(POLL_MILLISECONDS + age / 100, LONGEST_POLL_MILLISECONDS));
            return done == null ? Collections.emptyList() : Arrays.asList(done[0], done[1]);
        case "kill":
            kill();
            break;
        default:
            return storage.answer(request);
        }
        return Collections.emptyList();
    }

    /** Makes a private folder, which is removed in the end. */
    private void hold(Path folder) throws IOException {
        if (!storage.systemOf(folder).mkdirs(folder, new FsPermission("700")))
            throw new IOException("cannot make the folder " + folder);
        temporary.add(folder);
    }

    /** Takes keys and values in turn, and answers with a new staging folder. */
    private List<?> open(long taskMegabytes, String chosenParent, List<String> options) throws IOException {
        Map<String, String> keys = new HashMap<>();
        for (int i = 0; i < options.size(); i += 2)
            keys.put(options.get(i), options.get(i + 1));
        configuration = connect(keys, taskMegabytes);
        storage = new Storage(configuration);

        Path parent = Storage.path(chosenParent.isEmpty() ? scratch.getPath() : chosenParent);
        if (chosenParent.isEmpty() && !FileSystem.getDefaultUri(configuration).getScheme().equals("file"))
            parent = FileSystem.get(configuration).getHomeDirectory();
        FileSystem system = storage.systemOf(parent);
        Path staging = system.makeQualified(new Path(parent, ".mrsql-" + UUID.randomUUID()));
        if (!system.exists(parent))
            system.mkdirs(parent);
        hold(staging);

        URI uri = staging.toUri();
        String authority = uri.getAuthority() == null ? "" : uri.getAuthority();
        String root = uri.getScheme().equals("file") ? "" : uri.getScheme() + "://" + authority;
        return Collections.singletonList(root + uri.getPath());
    }

    private Job describeJob(String name, String pass, String output, String reducers) throws IOException {
        Job job = Job.getInstance(configuration, name);
        job.getConfiguration().set(TaskProcess.PASS, pass);
        // Only this algorithm keeps a failed or speculative attempt's files out of the result.
        job.getConfiguration().setInt(FileOutputCommitter.FILEOUTPUTCOMMITTER_ALGORITHM_VERSION, 1);
        job.getConfiguration().setBoolean(FileOutputCommitter.SUCCESSFUL_JOB_OUTPUT_DIR_MARKER, false);
        job.setNumReduceTasks(Integer.parseInt(reducers));
        job.setInputFormatClass(TaskInput.class);
        job.setOutputFormatClass(TaskOutput.class);
        job.setOutputKeyClass(LongWritable.class);
        job.setOutputValueClass(BytesWritable.class);
        FileOutputFormat.setOutputPath(job, Storage.path(output));
        return job;
    }
}
