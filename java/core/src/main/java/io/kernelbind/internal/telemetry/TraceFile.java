package io.kernelbind.internal.telemetry;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.kernelbind.internal.lifetime.DeviceContext;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.System.Logger.Level;
import java.nio.channels.OverlappingFileLockException;
import org.jspecify.annotations.Nullable;

/**
 * The file of {@code kernelbind.trace}. Each write ends with the document's closing brackets and
 * the next one overwrites them, so the file is whole however the JVM ends, with no shutdown hook.
 */
final class TraceFile {
  private static final int MOST_WRITERS = 1000;

  private final ChromeTrace trace = new ChromeTrace();
  private final File path;

  /** Not a channel, which a caller's interrupt would close. */
  private final RandomAccessFile file;

  private long length;
  private boolean failed;

  private TraceFile(File path, RandomAccessFile file) {
    this.path = path;
    this.file = file;
  }

  /**
   * Starts a trace, or logs why it cannot. While another JVM or class loader writes to {@code
   * a.json}, this one takes {@code a-2.json}.
   */
  static @Nullable TraceFile open(String name) {
    var wanted = new File(name);
    try {
      for (int writer = 1; writer <= MOST_WRITERS; writer++) {
        File path = writer == 1 ? wanted : numbered(wanted, writer);
        var file = new RandomAccessFile(path, "rw");
        if (claim(file)) {
          file.setLength(0);
          var trace = new TraceFile(path, file);
          trace.append(ChromeTrace.HEAD);
          return trace;
        }
        file.close();
      }
      throw new IOException("it is in use");
    } catch (IOException e) {
      warn("kernelbind.trace: cannot write " + name + ": " + e.getMessage());
      return null;
    }
  }

  synchronized void call(CallRecord call) {
    trace.call(call);
    append(trace.take());
  }

  /** Adds something that this thread has done outside any call. */
  synchronized void work(
      DeviceContext device, String category, String name, long bytes, long start, long end) {
    trace.work(device, category, name, bytes, start, end);
    append(trace.take());
  }

  private void append(String json) {
    if (failed) {
      return;
    }
    try {
      write(json + ChromeTrace.TAIL);
      length += json.length();
    } catch (IOException e) {
      failed = true;
      warn("kernelbind.trace: " + path + " ends here: " + e.getMessage() + cutBack());
    }
  }

  /** Drops what a failed write left, and returns words for the warning if that fails too. */
  private String cutBack() {
    try {
      write(ChromeTrace.TAIL);
      file.setLength(length + ChromeTrace.TAIL.length());
      return "";
    } catch (IOException e) {
      return ". Its last record may be cut short.";
    }
  }

  private void write(String text) throws IOException {
    file.seek(length);
    file.write(text.getBytes(US_ASCII));
  }

  /** Locks a byte that no trace reaches, so that readers are never locked out. */
  private static boolean claim(RandomAccessFile file) {
    try {
      return file.getChannel().tryLock(Long.MAX_VALUE - 1, 1, false) != null;
    } catch (OverlappingFileLockException e) {
      return false;
    } catch (IOException noLocksOnThisFileSystem) {
      return true;
    }
  }

  private static File numbered(File file, int number) {
    String name = file.getName();
    int dot = name.lastIndexOf('.') > 0 ? name.lastIndexOf('.') : name.length();
    return new File(file.getParent(), name.substring(0, dot) + "-" + number + name.substring(dot));
  }

  private static void warn(String message) {
    System.getLogger("io.kernelbind").log(Level.WARNING, message);
  }
}
