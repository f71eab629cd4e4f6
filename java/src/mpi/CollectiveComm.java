package mpi;

import mpjdev.Blocks;
import mpjdev.Call;
import mpjdev.Collective;
import mpjdev.Layout;
import mpjdev.Operation;

/** How the collective calls of {@link Comm} begin, and how they describe their buffers. */
abstract class CollectiveComm extends PointToPointComm {
  /** Kept from call to call, since a tiny collective notices every allocation. */
  private Collective.Members members;

  CollectiveComm(String name) {
    super(name);
  }

  final Collective.Members members() {
    Collective.Members known = members;
    if (known != null && known.comm() == handle) return known;
    return members = new Collective.Members(handle, rank, size, remoteSize);
  }

  /** Makes a call that combines nothing, and ends {@code call}. */
  final Request move(Call call, Collective kind, Blocks send, Blocks receive, int root) {
    try (call) {
      return request(call, kind.start(call, members(), send, receive, null, root));
    }
  }

  /** Null if the call is one that waits. */
  final Request request(Call call, Operation started) {
    return call.waits() ? null : new Request(scope, started, null);
  }

  static Blocks blocks(Object buffer, int offset, int count, Datatype type) {
    return new Blocks(buffer, offset, count, layout(type), null);
  }

  static Blocks blocks(Object buffer, int offset, int[] counts, int[] displs, Datatype type) {
    return new Blocks(buffer, offset, 0, layout(type), new Blocks.Table(counts, displs, null));
  }

  static Blocks blocks(Object buffer, int offset, int[] counts, int[] displs, Datatype[] types) {
    Layout[] layouts = new Layout[types == null ? 0 : types.length];
    for (int i = 0; i < layouts.length; i++) layouts[i] = layout(types[i]);
    return new Blocks(
        buffer, offset, 0, MPI.BYTE.layout, new Blocks.Table(counts, displs, layouts));
  }

  /** A datatype may be null or freed where it means nothing. */
  static Layout layout(Datatype type) {
    return type == null || !type.usable ? null : type.layout;
  }
}
