/** Ranges and profiles, under Aparapi's names. */
@NullMarked
package com.aparapi;

import org.jspecify.annotations.NullMarked;
