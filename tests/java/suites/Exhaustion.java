package suites;

import java.util.Arrays;
import java.util.List;
import mpi.MPI;
import mpi.MPIException;
import mpi.MatchedMessage;
import mpi.Request;

/**
 * A send that has no memory for its copy either throws and is never received, or returns and is
 * received as it was. For two ranks, of which rank 0 is short of memory.
 */
final class Exhaustion extends Suite {
  private static final int BYTES = 256 << 20;

  /** Too little for a copy, but some is left however many 64 MiB arenas the JVM's malloc takes. */
  private static final int ROOM = 160 << 20;

  private static final byte SENT = 1;
  private static final byte OVERWRITTEN = 2;
  private static final byte REPLY = 3;

  private static final byte[] MESSAGE = new byte[BYTES];

  private final Runnable isend = () -> world.Isend(MESSAGE, 0, BYTES, MPI.BYTE, 1, 0).Free();
  private final Runnable issend = () -> world.Issend(MESSAGE, 0, BYTES, MPI.BYTE, 1, 0).Free();
  private final Runnable ibsend = () -> world.Ibsend(MESSAGE, 0, BYTES, MPI.BYTE, 1, 0).Free();
  private final Runnable bsend = () -> world.Bsend(MESSAGE, 0, BYTES, MPI.BYTE, 1, 0);
  private final Runnable replace =
      () -> world.Sendrecv_replace(MESSAGE, 0, BYTES, MPI.BYTE, 1, 0, 1, 0);

  @Case
  void withoutAReceive() throws Exception {
    for (Runnable send : List.of(isend, issend, ibsend, bsend, replace)) {
      if (me == 0) {
        shortOfMemory(() -> expectError("out of native memory", MPI.ERR_NO_MEM, send));
        world.Send(of(7), 0, 1, MPI.INT, 1, 1);
      } else {
        world.Probe(0, 1);
        expectStatus(world.Recv(blank(1), 0, 1, MPI.INT, 0, MPI.ANY_TAG), 0, 1, 1);
      }
    }
  }

  @Case
  void withAReceive() throws Exception {
    for (Runnable send : List.of(ibsend, bsend)) {
      Request receive = me == 1 ? startReceive() : null;
      world.Barrier();
      if (me == 0) {
        shortOfMemory(overwritingAfter(send));
      } else {
        receive.Wait();
        expectEnds(SENT);
      }
    }
  }

  @Case
  void withAMatchedProbe() throws Exception {
    for (Runnable send : List.of(isend, issend, bsend)) {
      if (me == 0) {
        shortOfMemory(overwritingAfter(() -> untilProbed(send)));
        world.Barrier();
      } else {
        MatchedMessage message = world.Mprobe(0, 0);
        world.Barrier();
        message.Mrecv(blankEnds(), 0, BYTES, MPI.BYTE);
        expectEnds(SENT);
      }
    }
  }

  @Case
  void replacingWithAReceive() throws Exception {
    Request receive = me == 1 ? startReceive() : null;
    world.Barrier();
    if (me == 0) {
      shortOfMemory(replace);
      expectEnds(REPLY);
    } else {
      receive.Wait();
      expectEnds(SENT);
      Arrays.fill(MESSAGE, REPLY);
      world.Send(MESSAGE, 0, BYTES, MPI.BYTE, 0, 0);
    }
  }

  /** No rank can tell that another is inside Mprobe, but every send before that is taken back. */
  private static void untilProbed(Runnable send) {
    while (true) {
      try {
        send.run();
        return;
      } catch (MPIException e) {
        expect("error class", MPI.ERR_NO_MEM, e.Get_error_class());
      }
    }
  }

  private static Runnable overwritingAfter(Runnable send) {
    return () -> {
      send.run();
      MESSAGE[BYTES - 1] = OVERWRITTEN;
    };
  }

  private Request startReceive() {
    return world.Irecv(blankEnds(), 0, BYTES, MPI.BYTE, 0, 0);
  }

  private static byte[] blankEnds() {
    MESSAGE[0] = MESSAGE[BYTES - 1] = BLANK;
    return MESSAGE;
  }

  private static void shortOfMemory(Runnable send) throws Exception {
    MESSAGE[0] = MESSAGE[BYTES - 1] = SENT;
    MPI.Buffer_attach(MESSAGE); // Only its size counts.
    ProcessMemory.confined(ROOM, send);
    MPI.Buffer_detach();
  }

  private static void expectEnds(byte value) {
    expect("the ends", new byte[] {value, value}, new byte[] {MESSAGE[0], MESSAGE[BYTES - 1]});
  }
}
