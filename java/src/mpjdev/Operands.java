package mpjdev;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/**
 * Tells the bridge where a buffer argument's bytes are. It checks what only Java can see, the class
 * of the argument; the engine checks the offset and the count against the size given here.
 */
final class Operands {
  private static final byte[] NOTHING = {};

  private Operands() {}

  /**
   * Stages {@code buffer} and returns the array or direct buffer that holds its bytes.
   *
   * @param reach how many items from the offset are likely to be read
   * @param other what was returned for the input, if this is the output
   */
  static Object stage(
      Call call,
      int operand,
      Object buffer,
      int offset,
      int count,
      Layout layout,
      long reach,
      Object other) {
    Element element = layout.element;
    if (buffer == null || buffer.getClass() != element.arrayClass) {
      return stageUnusual(call, operand, buffer, offset, count, layout, other);
    }
    int length = Array.getLength(buffer);
    int storage = arrayStorage(element, buffer, other);
    if (reach > 0 && reach <= Pocket.BYTES && layout.size > 0 && layout.size <= Pocket.BYTES) {
      int bytes = (int) (reach * layout.size);
      int elements = bytes >> Integer.numberOfTrailingZeros(element.size);
      if (bytes <= Pocket.BYTES && offset >= 0 && elements <= length - offset) {
        call.desk.fillPocket(buffer, offset, elements);
        storage |= bytes << Desk.POCKETED_SHIFT;
      }
    }
    call.desk.stageMemory(operand, storage, 0, (long) length * element.size);
    call.desk.stageItems(operand, (long) offset * element.size, count, layout.handle);
    return buffer;
  }

  private static int arrayStorage(Element element, Object array, Object other) {
    return element.ordinal() | (array == other ? Desk.SAME_ARRAY : 0);
  }

  private static Object stageUnusual(
      Call call, int operand, Object buffer, int offset, int count, Layout layout, Object other) {
    if (buffer instanceof Buffer nio) {
      return stageNio(call, operand, nio, offset, count, layout, other);
    }
    if (buffer instanceof PackedBytes packed && layout.element == Element.PACKED) {
      return stage(call, operand, packed.bytes(), offset, count, layout, 0, other);
    }
    if (buffer == null ? count > 0 && layout.size > 0 : layout.size > 0) {
      throw mismatch(call, buffer, layout.element);
    }
    call.desk.stageMemory(operand, Element.BYTE.ordinal(), 0, 0);
    call.desk.stageItems(operand, 0, count, layout.handle);
    return NOTHING;
  }

  /**
   * The offset counts the buffer's own elements from its start, whatever its position and limit.
   */
  private static Object stageNio(
      Call call, int operand, Buffer buffer, int offset, int count, Layout layout, Object other) {
    Element unit = Element.ofBuffer(buffer);
    Element element = layout.element;
    if (unit != element && unit != Element.BYTE) throw mismatch(call, buffer, element);
    if ((element.size > 1 || element == Element.MIXED)
        && order(buffer) != ByteOrder.nativeOrder()) {
      throw call.error(
          ErrorClass.BUFFER,
          "the buffer is not in native byte order. Call order(ByteOrder.nativeOrder()) on the"
              + " ByteBuffer before filling it or taking a view of it.");
    }
    if (operand == Desk.OUTPUT && buffer.isReadOnly()) {
      throw call.error(ErrorClass.BUFFER, "the receive buffer is read-only.");
    }
    long size = (long) buffer.capacity() * unit.size;
    call.desk.stageItems(operand, (long) offset * unit.size, count, layout.handle);
    if (buffer.isDirect()) {
      call.desk.stageMemory(operand, Desk.DIRECT, address(buffer), size);
      return buffer;
    }
    Object array = buffer.hasArray() ? buffer.array() : array(call, buffer);
    if (array == null) {
      throw call.error(ErrorClass.BUFFER, "the buffer wraps a string. Copy it into a char[].");
    }
    Element stored = Element.ofArray(array);
    if (stored.size > 1 && stored != element) throw mismatch(call, array, element);
    long base = address(buffer) - firstElement(stored);
    call.desk.stageMemory(operand, arrayStorage(stored, array, other), base, size);
    return array;
  }

  /** What {@link #address} gives for a heap buffer at the very start of its array. */
  private static long firstElement(Element element) {
    return address(
        switch (element) {
          case CHAR -> CharBuffer.allocate(0);
          case SHORT -> ShortBuffer.allocate(0);
          case INT -> IntBuffer.allocate(0);
          case LONG -> LongBuffer.allocate(0);
          case FLOAT -> FloatBuffer.allocate(0);
          case DOUBLE -> DoubleBuffer.allocate(0);
          default -> ByteBuffer.wrap(NOTHING);
        });
  }

  static ByteOrder order(Buffer buffer) {
    if (buffer instanceof ByteBuffer bytes) return bytes.order();
    if (buffer instanceof DoubleBuffer doubles) return doubles.order();
    if (buffer instanceof IntBuffer ints) return ints.order();
    if (buffer instanceof LongBuffer longs) return longs.order();
    if (buffer instanceof FloatBuffer floats) return floats.order();
    if (buffer instanceof ShortBuffer shorts) return shorts.order();
    return ((CharBuffer) buffer).order();
  }

  static RuntimeException mismatch(Call call, Object buffer, Element element) {
    String wanted = element.arrayClass.getSimpleName();
    if (buffer == null) {
      return call.error(
          ErrorClass.BUFFER, "the buffer is null. Pass a buffer of class " + wanted + ".");
    }
    String given = buffer.getClass().getSimpleName();
    String hint = "Change one of them";
    if (element == Element.MIXED) {
      hint = "Only a ByteBuffer can hold a Struct that mixes base types";
    } else if (buffer instanceof Object[]) {
      hint = "Send an array of arrays or objects as OBJECT";
    } else if (buffer instanceof PackedBytes) {
      hint = "Send and receive it as PACKED";
    }
    return call.error(
        ErrorClass.TYPE,
        "the buffer is of class "
            + given
            + ", but "
            + element
            + " needs "
            + wanted
            + ". "
            + hint
            + ".");
  }

  static native long address(Buffer buffer);

  private static native Object array(Call call, Buffer buffer);
}
