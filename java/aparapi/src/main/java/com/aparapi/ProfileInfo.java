package com.aparapi;

/** One step of a call, timed by the device in nanoseconds. Immutable. */
public class ProfileInfo {
  /** What a step does. */
  public enum TYPE {
    /** Moves an input to the device. */
    R,
    /** Runs the kernel. */
    X,
    /** Moves an output from the device. */
    W
  }

  private final String label;
  private final TYPE type;
  private final long start;
  private final long end;
  private final long submit;
  private final long queued;

  /** A step whose {@code type} is 0 for R, 1 for X or 2 for W. */
  public ProfileInfo(String label, int type, long start, long end, long submit, long queued) {
    this.label = label;
    this.type = TYPE.values()[type];
    this.start = start;
    this.end = end;
    this.submit = submit;
    this.queued = queued;
  }

  /** Returns the name of the kernel, or of the kernel's parameter that was moved. */
  public String getLabel() {
    return label;
  }

  /** Returns what the step does. */
  public TYPE getType() {
    return type;
  }

  /** Returns when the step was put in its queue. */
  public long getQueued() {
    return queued;
  }

  /** Returns when the driver handed the step to the device. */
  public long getSubmit() {
    return submit;
  }

  /** Returns when the step began. */
  public long getStart() {
    return start;
  }

  /** Returns when the step was done. */
  public long getEnd() {
    return end;
  }

  @Override
  public String toString() {
    return "ProfileInfo[%s '%s' start=%s, end=%s, submit=%s, queued=%s, duration=%s]"
        .formatted(type, label, start, end, submit, queued, end - start);
  }
}
