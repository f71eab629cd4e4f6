package mpjdev;

import java.lang.reflect.Array;

/**
 * Reductions of one element, which is what most programs reduce. It passes by value, so there is no
 * buffer to describe. {@code scalar.rs} is the other half.
 */
public final class Scalar {
  private Scalar() {}

  /** Makes the whole of a call whose count is 1, or else does nothing and returns false. */
  public static boolean reduce(
      Call call,
      Collective kind,
      Collective.Members members,
      Object input,
      int inputOffset,
      Object output,
      int outputOffset,
      Layout layout,
      Reduction reduction,
      int root) {
    boolean receives = kind.received(members, root, false) > 0;
    if (!call.isSimple()
        || reduction.function() != null
        || kind.sent(members, root) == 0
        || !layout.isElement()
        || !holds(input, inputOffset, layout.element)
        || receives && !holds(output, outputOffset, layout.element)) {
      return false;
    }
    int form = Invocation.plainForm(kind, reduction, receives);
    long operand = Pocket.read(input, inputOffset);
    long result = reduce(call, call.desk(), members.comm(), form, root, layout.handle, operand);
    if (receives) Pocket.write(output, outputOffset, result);
    return true;
  }

  private static boolean holds(Object buffer, int offset, Element element) {
    return buffer != null
        && buffer.getClass() == element.arrayClass
        && element != Element.OBJECT
        && offset >= 0
        && offset < Array.getLength(buffer);
  }

  private static native long reduce(
      Call call, long desk, long comm, int form, int root, long layout, long operand);
}
