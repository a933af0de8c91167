package mrsql;

import java.io.Closeable;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/** Hadoop's file systems, as mrsql uses them. One thread at a time. */
final class Storage implements Channel.Service, Closeable {
    private final Configuration configuration;
    private String openName;
    private FSDataInputStream open;

    Storage(Configuration configuration) {
        this.configuration = configuration;
    }

    /** mrsql means a local file by a path without a scheme, whatever Hadoop's default is. */
    static Path path(String name) {
        return new Path(name.startsWith("/") ? "file://" + name : name);
    }

    /** Local files are used as they are, without checksum files beside them. */
    FileSystem systemOf(Path path) throws IOException {
        FileSystem system = path.getFileSystem(configuration);
        return system instanceof LocalFileSystem ? ((LocalFileSystem) system).getRaw() : system;
    }

    @Override
    public List<?> answer(List<String> request) throws IOException {
        String verb = request.get(0);
        if (verb.equals("read"))
            return read(request.get(1), Long.parseLong(request.get(2)), Integer.parseInt(request.get(3)));
        close(); // The open file may have been replaced since.
        switch (verb) {
        case "info":
            return info(path(request.get(1)));
        case "list":
            return list(path(request.get(1)));
        default:
            throw new IOException("unknown request " + verb);
        }
    }

    private static String kindOf(FileStatus status) {
        return status.isDirectory() ? "folder" : "file";
    }

    private List<?> info(Path path) throws IOException {
        try {
            FileStatus status = systemOf(path).getFileStatus(path);
            long version = status.isDirectory() ? 0 : status.getModificationTime();
            return Arrays.asList(kindOf(status), status.getLen(), version);
        } catch (FileNotFoundException missing) {
            return Arrays.asList("missing", 0, 0);
        }
    }

    private List<?> list(Path folder) throws IOException {
        List<String> words = new ArrayList<>();
        for (FileStatus status : systemOf(folder).listStatus(folder))
            Collections.addAll(words, status.getPath().getName(), kindOf(status));
        return words;
    }

    private List<?> read(String name, long offset, int size) throws IOException {
        if (!name.equals(openName)) {
            close();
            open = systemOf(path(name)).open(path(name));
            openName = name;
        }
        if (open.getPos() != offset)
            open.seek(offset);
        byte[] bytes = new byte[size];
        int filled = 0;
        for (int got = 0; got >= 0 && filled < size; filled += Math.max(got, 0))
            got = open.read(bytes, filled, size - filled);
        return Collections.singletonList(filled == size ? bytes : Arrays.copyOf(bytes, filled));
    }

    /** Moves a local file, or a folder with all that it holds, to a path that is free. */
    void upload(File source, Path target) throws IOException {
        FileSystem system = systemOf(target);
        if (!(system instanceof RawLocalFileSystem)) {
            system.moveFromLocalFile(new Path(source.toURI()), target);
            return;
        }
        // Without its native library, Hadoop would start chmod for every file.
        File file = ((RawLocalFileSystem) system).pathToFile(target);
        Files.createDirectories((source.isDirectory() ? file : file.getParentFile()).toPath());
        if (!source.isDirectory())
            Files.move(source.toPath(), file.toPath());
        else
            for (File child : source.listFiles())
                upload(child, new Path(target, child.getName()));
    }

    /** Puts `fresh` in the place of whatever is at `target`, with the same permissions. */
    void replace(Path fresh, Path target, Path aside) throws IOException {
        FileSystem system = systemOf(target);
        if (!system.exists(target)) {
            system.mkdirs(target.getParent());
            rename(system, fresh, target);
            return;
        }
        system.setPermission(fresh, system.getFileStatus(target).getPermission());
        rename(system, target, aside);
        try {
            rename(system, fresh, target);
        } catch (IOException failure) {
            rename(system, aside, target);
            throw failure;
        }
        system.delete(aside, true);
    }

    private static void rename(FileSystem system, Path from, Path to) throws IOException {
        if (!system.rename(from, to))
            throw new IOException("cannot rename " + from + " to " + to);
    }

    void remove(Path path) throws IOException {
        systemOf(path).delete(path, true);
    }

    @Override
    public void close() throws IOException {
        openName = null;
        if (open != null)
            open.close();
        open = null;
    }
}
