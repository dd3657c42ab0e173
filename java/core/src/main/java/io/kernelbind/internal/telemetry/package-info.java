/** Profiles, traces, Flight Recorder and JMX. */
@NullMarked
package io.kernelbind.internal.telemetry;

import org.jspecify.annotations.NullMarked;
