/** What the samples share: their options, progress, output files and closing report. */
@NullMarked
package io.kernelbind.samples;

import org.jspecify.annotations.NullMarked;
