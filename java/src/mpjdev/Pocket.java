package mpjdev;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/**
 * A part of the desk through which a few elements of an array pass. That is far cheaper than the
 * bridge's reaching into the array. {@code pocket.rs} is the other half.
 *
 * <p>A lone element needs no instance: it is the low bits of a long.
 */
final class Pocket {
  /** The most that an input's pocket holds. An output's has twice the room. */
  static final int BYTES = 512;

  private final ByteBuffer bytes;
  private final CharBuffer chars;
  private final ShortBuffer shorts;
  private final IntBuffer ints;
  private final LongBuffer longs;
  private final FloatBuffer floats;
  private final DoubleBuffer doubles;

  Pocket(ByteBuffer room) {
    bytes = room;
    chars = room.asCharBuffer();
    shorts = room.asShortBuffer();
    ints = room.asIntBuffer();
    longs = room.asLongBuffer();
    floats = room.asFloatBuffer();
    doubles = room.asDoubleBuffer();
  }

  /** Copies {@code count} elements from {@code index} of an array to the pocket's start. */
  void fill(Object array, int index, int count) {
    if (array instanceof double[] from) doubles.put(0, from, index, count);
    else if (array instanceof int[] from) ints.put(0, from, index, count);
    else if (array instanceof long[] from) longs.put(0, from, index, count);
    else if (array instanceof float[] from) floats.put(0, from, index, count);
    else if (array instanceof byte[] from) bytes.put(0, from, index, count);
    else if (array instanceof char[] from) chars.put(0, from, index, count);
    else if (array instanceof short[] from) shorts.put(0, from, index, count);
    else for (int i = 0; i < count; i++) bytes.put(i, (byte) read(array, index + i));
  }

  /** Copies {@code count} elements from the pocket's element {@code first} to an array. */
  void empty(int first, Object array, int index, int count) {
    if (array instanceof double[] into) doubles.get(first, into, index, count);
    else if (array instanceof int[] into) ints.get(first, into, index, count);
    else if (array instanceof long[] into) longs.get(first, into, index, count);
    else if (array instanceof float[] into) floats.get(first, into, index, count);
    else if (array instanceof byte[] into) bytes.get(first, into, index, count);
    else if (array instanceof char[] into) chars.get(first, into, index, count);
    else if (array instanceof short[] into) shorts.get(first, into, index, count);
    else for (int i = 0; i < count; i++) write(array, index + i, bytes.get(first + i));
  }

  /** The element at {@code index}. */
  static long read(Object array, int index) {
    if (array instanceof double[] doubles) return Double.doubleToRawLongBits(doubles[index]);
    if (array instanceof int[] ints) return ints[index];
    if (array instanceof long[] longs) return longs[index];
    if (array instanceof float[] floats) return Float.floatToRawIntBits(floats[index]);
    if (array instanceof byte[] bytes) return bytes[index];
    if (array instanceof char[] chars) return chars[index];
    if (array instanceof short[] shorts) return shorts[index];
    return ((boolean[]) array)[index] ? 1 : 0;
  }

  /** Sets the element at {@code index}. The bits above it mean nothing. */
  static void write(Object array, int index, long bits) {
    if (array instanceof double[] doubles) doubles[index] = Double.longBitsToDouble(bits);
    else if (array instanceof int[] ints) ints[index] = (int) bits;
    else if (array instanceof long[] longs) longs[index] = bits;
    else if (array instanceof float[] floats) floats[index] = Float.intBitsToFloat((int) bits);
    else if (array instanceof byte[] bytes) bytes[index] = (byte) bits;
    else if (array instanceof char[] chars) chars[index] = (char) bits;
    else if (array instanceof short[] shorts) shorts[index] = (short) bits;
    else ((boolean[]) array)[index] = (byte) bits != 0;
  }
}
