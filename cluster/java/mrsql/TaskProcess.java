package mrsql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/**
 * One run of the native task, in a scratch folder of its own: it reads the file "in" and leaves "out", as
 * cluster/pass.h describes. The process never outlives the attempt.
 */
final class TaskProcess implements Closeable {
    static final String PASS = "mrsql.pass";
    static final String SCRATCH = "mrsql.scratch";
    private static final int START_TRIES = 20;
    private static final Map<Path, File> programs = new HashMap<>();

    private final TaskAttemptContext context;
    private final Storage storage;
    private final String pass;
    private final File folder;
    private final OutputStream input;

    TaskProcess(TaskAttemptContext context) throws IOException {
        this.context = context;
        storage = new Storage(context.getConfiguration());
        pass = context.getConfiguration().get(PASS);
        // Each of these is cleared by its engine, even after a JVM has been killed.
        String standard = System.getenv().getOrDefault("SPARK_EXECUTOR_DIRS", System.getProperty("java.io.tmpdir"));
        File parent = new File(context.getConfiguration().get(SCRATCH, standard.split(File.pathSeparator)[0]));
        folder = Files.createTempDirectory(parent.getAbsoluteFile().toPath(), "mrsql-task-").toFile();
        input = new BufferedOutputStream(new FileOutputStream(new File(folder, "in")));
    }

    void feed(BytesWritable bytes) throws IOException {
        input.write(bytes.getBytes(), 0, bytes.getLength());
    }

    /** Returns what the task has left. */
    File run(String role) throws IOException, InterruptedException {
        input.close();
        File log = new File(folder, "log");
        Process process = start(role, log);
        try {
            Thread server = new Thread(() -> serveFiles(process));
            server.setDaemon(true);
            server.start();
            while (!process.waitFor(1, TimeUnit.SECONDS))
                context.progress();
        } finally {
            process.destroy(); // It stops its TRANSFORM commands, and ends within a second.
        }
        String said = new String(Files.readAllBytes(log.toPath()), UTF_8);
        System.err.print(said);
        if (process.exitValue() != 0)
            fail(said, process.exitValue());
        return new File(folder, "out");
    }

    /** An attempt that has outlived its job must not make the removed folders again. */
    private void checkStillWanted() throws IOException {
        Path description = new Path(Storage.path(pass), "pass");
        if (!storage.systemOf(description).exists(description))
            throw new IOException("the job has ended");
    }

    void upload(File output, Path target) throws IOException {
        checkStillWanted();
        for (File file : output.listFiles())
            storage.upload(file, new Path(target, file.getName()));
    }

    /** Copies what this JVM does not have yet. A shipped file never changes. */
    private File fetchProgram() throws IOException {
        Path shipped = new Path(Storage.path(pass).getParent().getParent(), "program");
        FileSystem system = storage.systemOf(shipped);
        synchronized (programs) {
            if (!programs.containsKey(shipped))
                programs.put(shipped, Files.createTempDirectory(folder.toPath().getParent(), "mrsql-program-").toFile());
            File program = programs.get(shipped);
            for (FileStatus status : system.listStatus(shipped)) {
                File file = new File(program, status.getPath().getName());
                if (file.exists())
                    continue;
                File copy = new File(folder, "copy");
                try (InputStream in = system.open(status.getPath())) {
                    Files.copy(in, copy.toPath());
                }
                copy.setExecutable(true);
                Files.move(copy.toPath(), file.toPath());
            }
            return program;
        }
    }

    private Process start(String role, File log) throws IOException, InterruptedException {
        File program = fetchProgram();
        Files.createSymbolicLink(new File(folder, "program").toPath(), program.toPath());
        String number = Integer.toString(context.getTaskAttemptID().getTaskID().getId());
        ProcessBuilder builder = new ProcessBuilder(program + "/mrsql", "--cluster-task", pass, role, number);
        builder.directory(folder).redirectError(log);
        builder.environment().merge("LD_LIBRARY_PATH", program.getPath(), (theirs, ours) -> ours + ":" + theirs);
        for (int tries = 1;; tries++) {
            try {
                return builder.start();
            } catch (IOException busy) {
                // Another thread's new child may still hold the descriptor that wrote the program.
                if (tries == START_TRIES)
                    throw busy;
                Thread.sleep(Broker.POLL_MILLISECONDS);
            }
        }
    }

    private void serveFiles(Process process) {
        try (Storage files = storage) {
            Channel.serve(process.getInputStream(), process.getOutputStream(), files);
        } catch (IOException gone) {
            process.destroy();
        }
    }

    /** Leaves the cause where the submitter looks if every attempt fails. */
    private void fail(String said, int status) throws IOException {
        String cause = "a task ended with status " + status + (said.isEmpty() ? "" : ": ")
                       + said.substring(Math.max(0, said.length() - 600)).trim();
        File failure = new File(folder, "failure");
        if (failure.exists())
            cause = new String(Files.readAllBytes(failure.toPath()), UTF_8);
        checkStillWanted();
        Path notice = new Path(Storage.path(pass), "failure");
        try (OutputStream out = storage.systemOf(notice).create(notice, true)) {
            out.write(cause.getBytes(UTF_8));
        }
        throw new IOException(cause);
    }

    @Override
    public void close() throws IOException {
        input.close();
        FileUtil.fullyDelete(folder);
    }
}
