package io.kernelbind;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.binding.Nearest;
import io.kernelbind.internal.call.Batches;
import io.kernelbind.internal.call.Session;
import io.kernelbind.internal.program.Appendix;
import io.kernelbind.internal.program.Signature;
import java.util.List;
import java.util.stream.IntStream;

/** A binding for a program whose kernels are known only at run time. See {@link Device#load}. */
public final class Kernels implements Binding {
  private final Device device;
  final Session session;
  private final List<String> names;
  private final List<Kernel> kernels;

  Kernels(Device device, Session session) {
    this.device = device;
    this.session = session;
    this.names = session.signatures.stream().map(Signature::name).toList();
    this.kernels =
        IntStream.range(0, names.size()).mapToObj(index -> new Kernel(session, index)).toList();
  }

  /** The names of its kernels, in alphabetical order. */
  public List<String> names() {
    return names.stream().filter(name -> !name.startsWith(Appendix.PREFIX)).sorted().toList();
  }

  /**
   * The kernel of this name. It needs no disposal, and keeps this binding from being reclaimed.
   *
   * @throws IllegalArgumentException if there is none, with the nearest names
   */
  public Kernel kernel(String name) {
    session.checkOpen("Kernels.kernel");
    int index = names.indexOf(Checks.given(name, "the name"));
    if (index < 0) {
      throw invalid("Kernels.kernel: %s", Nearest.noSuchKernel(name, names));
    }
    return kernels.get(index);
  }

  /** The device that it runs on. */
  public Device device() {
    return device;
  }

  @Override
  public void dispose() {
    Batches.nowOrAtEnd(session::dispose);
  }

  @Override
  public void release(Object array) {
    session.release(array);
  }

  @Override
  public Profile profile() {
    return new Profile(session.recorder.snapshot());
  }

  @Override
  public String toString() {
    return "Kernels " + names() + " on " + session.device;
  }
}
