package com.aparapi.device;

/** Changes what devices say of themselves. See {@link OpenCLDevice#setConfigurator}. */
public interface IOpenCLDeviceConfigurator {
  /** Calls the device's setters. */
  void configure(OpenCLDevice device);
}
