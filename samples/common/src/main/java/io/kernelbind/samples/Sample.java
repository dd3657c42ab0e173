package io.kernelbind.samples;

import io.kernelbind.Device;
import io.kernelbind.KernelbindException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/**
 * A command-line program with the shared options and the closing report. A sample extends it, adds
 * picocli options of its own, and has this {@code main}:
 *
 * <pre>{@code System.exit(new Sgemm().execute(args));}</pre>
 *
 * <p>A bad option ends with status 2. An {@link IOException}, {@link IllegalArgumentException} or
 * {@link KernelbindException} ends with its message and status 1. An instance runs once.
 */
@Command(sortOptions = false, usageHelpAutoWidth = true)
public abstract class Sample {
  @Option(
      names = {"-d", "--device"},
      paramLabel = "NAME",
      description = "A device's index, or part of its name. Default: the best one.")
  private @Nullable String device;

  @Option(
      names = "--repeat",
      paramLabel = "N",
      converter = Positive.class,
      description = "Do the work N times, to show that memory stays flat.")
  private int repeat = 1;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  private boolean help;

  private PrintWriter err = new PrintWriter(System.err, true, Charset.defaultCharset());

  /** Does the work, and closes all that it opens. */
  protected abstract void run(Report report) throws Exception;

  /** Runs on the console, and returns the exit status. */
  public final int execute(String... args) {
    return execute(new PrintWriter(System.out, true, Charset.defaultCharset()), err, args);
  }

  /** Runs with the report going to {@code out} and errors to {@code err}. */
  public final int execute(PrintWriter out, PrintWriter err, String... args) {
    System.setProperty("java.awt.headless", "true");
    this.err = err;
    var line = new CommandLine(this).setCaseInsensitiveEnumValuesAllowed(true);
    String name = line.setExpandAtFiles(false).getCommandName();
    try {
      line.parseArgs(args);
      if (help) {
        line.usage(out);
        return ExitCode.OK;
      }
      var report = new Report();
      run(report);
      report.print(out);
      return ExitCode.OK;
    } catch (ParameterException e) {
      err.println(name + ": " + e.getMessage() + "\nSee --help.");
      return ExitCode.USAGE;
    } catch (IOException
        | UncheckedIOException
        | IllegalArgumentException
        | KernelbindException e) {
      err.println(name + ": " + explain(e));
      return ExitCode.SOFTWARE;
    } catch (Exception e) {
      e.printStackTrace(err);
      return ExitCode.SOFTWARE;
    } finally {
      out.flush();
      err.flush();
    }
  }

  /** Returns the device that {@code --device} names. */
  protected final Device device() {
    if ("all".equals(device)) {
      throw new IllegalArgumentException("this sample runs on one device, not on --device all");
    }
    return device == null ? Device.best() : Device.named(device);
  }

  /** Returns the same as a list, which for {@code --device all} has every device. */
  protected final List<Device> devices() {
    if (!"all".equals(device)) {
      return List.of(device());
    }
    // Where there is no device, best() says what to install.
    return Device.all().isEmpty() ? List.of(Device.best()) : Device.all();
  }

  /** Returns the value of {@code --device}, for a sample that looks it up in another process. */
  protected final @Nullable String deviceOption() {
    return device;
  }

  /** Returns the value of {@code --repeat}. */
  protected final int repeat() {
    return repeat;
  }

  /** Starts a progress bar over {@code total} units, or over an unknown number if that is 0. */
  @SuppressWarnings("SystemConsoleNull") // Right on JDK 17 to 21, and again from 25.
  protected final Progress progress(String units, long total) {
    return new Progress(err, System.console() != null, units, total);
  }

  /**
   * Does some work {@code --repeat} times, with a progress bar. The first tenth of the rounds is
   * the warm-up, after which the report measures the growth of memory.
   */
  protected final void repeat(Report report, Round round) throws Exception {
    try (Progress progress = progress("rounds", repeat)) {
      for (int i = 0; i < repeat; i++) {
        round.run(i);
        progress.step();
        if (repeat > 1 && i == (repeat - 1) / 10) {
          report.warmedUp();
        }
      }
    }
  }

  private static String explain(Throwable e) {
    if (e instanceof UncheckedIOException unchecked && unchecked.getCause() != null) {
      return explain(unchecked.getCause());
    }
    if (e instanceof NoSuchFileException missing) {
      return missing.getFile() + ": no such file or folder";
    }
    if (e instanceof AccessDeniedException denied) {
      return denied.getFile() + ": permission denied";
    }
    return Objects.requireNonNullElse(e.getMessage(), e.toString());
  }

  /** One round of a sample's work. */
  @FunctionalInterface
  public interface Round {
    /** Does the round with this index, from 0. */
    void run(int index) throws Exception;
  }

  /** A picocli converter for an option that counts something. */
  public static final class Positive implements CommandLine.ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      if (!text.matches("\\d{1,9}") || Integer.parseInt(text) == 0) {
        throw new CommandLine.TypeConversionException(
            "'" + text + "' is not a whole number from 1 to 999999999");
      }
      return Integer.parseInt(text);
    }
  }
}
