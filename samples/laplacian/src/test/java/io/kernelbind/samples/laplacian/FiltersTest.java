package io.kernelbind.samples.laplacian;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.kernelbind.Device;
import io.kernelbind.Profile;
import io.kernelbind.testing.Witnessed;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Witnessed
class FiltersTest {
  /** In 65,535ths. */
  private static final int ROUNDING = 3;

  @ParameterizedTest
  @CsvSource({"1,1", "1,6", "16,8", "21,13"})
  void eachFilterAgreesWithPlainJava(int width, int height) {
    Photo photo = noise(width, height);
    Photo result = Photo.black(width, height);
    try (var filters = new Filters(Device.best())) {
      filters.laplacian(photo, result, 1.5f);
      assertAlike(result, ReferenceFilters.laplacian(photo, 1.5));
      filters.blur(photo, result, 4);
      assertAlike(result, ReferenceFilters.blur(photo, 4));
      filters.bilateral(photo, result, 3);
      assertAlike(result, ReferenceFilters.bilateral(photo, 3));
    }
  }

  @Test
  void theBilateralFilterLeavesNoGreySpeckWhereItSmoothsAHighlight() {
    Photo photo = Photo.black(12, 12);
    for (int i = 0; i < photo.pixels(); i++) {
      photo.set(i % 12, i / 12, 0, 50_000);
    }
    for (int channel = 0; channel < 3; channel++) {
      photo.set(6, 6, channel, 20_000);
    }
    try (var filters = new Filters(Device.best())) {
      filters.bilateral(photo, photo, 4);
    }
    assertThat(photo.get(6, 6, 0)).isGreaterThan(45_000);
    assertThat(photo.get(6, 6, 1)).isLessThan(2_000);
  }

  @Test
  void cropsAndAliasesGiveWhatSeparateArraysGive() {
    Photo original = noise(19, 9);
    Photo photo = original.copy();
    try (var filters = new Filters(Device.best())) {
      filters.laplacian(photo.crop(1, 2, 5, 6), photo.crop(7, 1, 5, 6), 2);
      filters.bilateral(photo.crop(13, 0, 6, 4), photo.crop(13, 0, 6, 4), 2);
      filters.blur(photo.crop(12, 4, 7, 5).crop(1, 1, 6, 4), photo.crop(13, 5, 6, 4), 2);
      assertThatThrownBy(() -> filters.blur(photo.crop(0, 0, 5, 5), photo.crop(4, 4, 5, 5), 1))
          .hasMessageContaining("overlap");
    }
    Photo expected = original.copy();
    paste(ReferenceFilters.laplacian(original.crop(1, 2, 5, 6), 2), expected, 7, 1);
    paste(ReferenceFilters.bilateral(original.crop(13, 0, 6, 4), 2), expected, 13, 0);
    paste(ReferenceFilters.blur(original.crop(13, 5, 6, 4), 2), expected, 13, 5);
    assertAlike(photo, expected);
  }

  @Test
  void aPhotoFilteredInPlaceGoesUpOnceAndComesDownOnce() {
    Photo photo = noise(16, 8);
    try (var filters = new Filters(Device.best())) {
      filters.laplacian(photo, photo, 1);
      Profile profile = filters.profile();
      assertThat(profile.calls()).isGreaterThan(80);
      assertThat(profile.bytesUp()).isLessThanOrEqualTo(6 * photo.pixels());
      assertThat(profile.bytesDown()).isLessThanOrEqualTo(6 * photo.pixels());
    }
  }

  private static void assertAlike(Photo actual, Photo expected) {
    for (int i = 0; i < expected.samples().length; i++) {
      assertThat(Short.toUnsignedInt(actual.samples()[i]))
          .as("sample %s", i)
          .isCloseTo(Short.toUnsignedInt(expected.samples()[i]), within(ROUNDING));
    }
  }

  private static void paste(Photo part, Photo into, int left, int top) {
    for (int i = 0; i < 3 * part.pixels(); i++) {
      int x = i / 3 % part.width();
      int y = i / 3 / part.width();
      into.set(left + x, top + y, i % 3, part.get(x, y, i % 3));
    }
  }

  private static Photo noise(int width, int height) {
    var random = new SplittableRandom(width);
    Photo photo = Photo.black(width, height);
    for (int i = 0; i < photo.samples().length; i++) {
      photo.samples()[i] = (short) random.nextInt();
    }
    return photo;
  }
}
