package com.aparapi;

import com.aparapi.device.Device;
import java.lang.ref.WeakReference;

/** Is told of each execution of a class of kernels, on the thread that made it. */
public interface IProfileReportObserver {
  /** Takes the report of an execution that has ended. */
  void receiveReport(
      Class<? extends Kernel> kernelClass, Device device, WeakReference<ProfileReport> report);
}
