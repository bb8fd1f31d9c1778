package dev.gpudoctor.snapshot;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Something probed: present (a value), absent (neither field), or unavailable (a reason). Absent is
 * knowledge; unavailable is not, and must never be judged as absent.
 */
public record Fact<T>(@Nullable T value, @Nullable String unavailable) {

  public static <T> Fact<T> of(@Nullable T value) {
    return new Fact<>(value, null);
  }

  public static <T> Fact<T> absent() {
    return new Fact<>(null, null);
  }

  public static <T> Fact<T> unavailable(String reason) {
    return new Fact<>(null, reason);
  }

  public boolean isPresent() {
    return value != null;
  }

  public boolean isAbsent() {
    return value == null && unavailable == null;
  }

  public T orElse(T other) {
    return value == null ? other : value;
  }

  public <R> Fact<R> map(Function<T, @Nullable R> change) {
    return value == null ? new Fact<>(null, unavailable) : of(change.apply(value));
  }
}
