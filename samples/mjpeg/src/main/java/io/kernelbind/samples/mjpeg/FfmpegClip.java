package io.kernelbind.samples.mjpeg;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Any video that ffmpeg decodes, converted by it to JPEG's colours: BT.601 in the full range. */
final class FfmpegClip implements Clip {
  private final Path path;
  private final Process ffmpeg;
  private final CompletableFuture<String> complaint = new CompletableFuture<>();
  private final Y4mClip frames;

  /** Starts ffmpeg. {@code need} says why, for the error where it is not installed. */
  FfmpegClip(Path path, String need) throws IOException {
    this.path = path;
    var command = new ProcessBuilder("ffmpeg", "-nostdin", "-v", "error", "-xerror");
    command.command().addAll(List.of("-i", "file:" + path.toAbsolutePath(), "-map", "0:v:0"));
    command.command().addAll(List.of("-vf", "scale=out_range=full:out_color_matrix=bt601"));
    command.command().addAll(List.of("-pix_fmt", "yuvj420p", "-f", "yuv4mpegpipe", "-"));
    try {
      ffmpeg = command.start();
    } catch (IOException e) {
      throw new IOException(need + ". Reading it needs ffmpeg, which is not on the path.", e);
    }
    var listener = new Thread(this::listen, "ffmpeg-errors");
    listener.setDaemon(true);
    listener.start();
    try {
      frames = new Y4mClip(path.toString(), Channels.newChannel(ffmpeg.getInputStream()), null);
    } catch (IOException e) {
      try {
        checkExit();
      } finally {
        ffmpeg.destroyForcibly();
      }
      throw e;
    }
  }

  @Override
  public Format format() {
    return frames.format();
  }

  @Override
  public long length() {
    return 0;
  }

  @Override
  public @Nullable Load next(Supplier<ByteBuffer> target) throws IOException {
    Load load;
    try {
      load = frames.next(target);
    } catch (IOException e) {
      checkExit();
      throw e;
    }
    if (load == null) {
      checkExit();
    }
    return load;
  }

  /** On some truncated files ffmpeg complains and still ends with status 0. */
  private void checkExit() throws IOException {
    try {
      if (!ffmpeg.waitFor(10, TimeUnit.SECONDS)) {
        return;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while reading " + path);
    }
    String said = complaint.join();
    if (!said.isEmpty()) {
      throw new IOException(path + " is truncated, damaged or no video. ffmpeg says: " + said);
    }
    if (ffmpeg.exitValue() != 0) {
      throw new IOException("ffmpeg ended with status " + ffmpeg.exitValue() + " on " + path);
    }
  }

  /** Keeps ffmpeg's first error, and drains the rest so that it never blocks on them. */
  private void listen() {
    try (BufferedReader errors = ffmpeg.errorReader()) {
      for (String line; (line = errors.readLine()) != null; ) {
        complaint.complete(line.replaceFirst("^\\[.*? @ \\w+] ", ""));
      }
      complaint.complete("");
    } catch (IOException e) {
      complaint.complete(e.toString());
    }
  }

  @Override
  public void close() throws IOException {
    ffmpeg.destroyForcibly();
    frames.close();
  }
}
