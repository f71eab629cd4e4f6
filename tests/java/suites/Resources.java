package suites;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.LockSupport;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;

/** Memory stays bounded under many messages, requests and communicators. For two ranks. */
final class Resources extends Suite {
  private static final long MIB = 1 << 20;

  /** 400 MiB at a sleeping receiver: only flow control keeps this under the bound. */
  @Case
  void flood() throws Exception {
    int[] message = new int[256];
    int last = message.length - 1;
    long before = ProcessMemory.bytes("VmRSS");
    if (me == 1) Signals.awaitPause("sent");
    for (int i = 0; i < 400 << 10; i++) {
      if (me == 0) {
        message[0] = message[last] = i;
        world.Send(message, 0, message.length, MPI.INT, 1, 0);
        if (i % 2000 == 0) Signals.raise("sent");
      } else {
        world.Recv(message, 0, message.length, MPI.INT, 0, 0);
        check("out of order", message[0] == i && message[last] == i);
      }
    }
    below("peak growth", 200 * MIB, ProcessMemory.bytes("VmHWM") - before);
  }

  @Case
  void manyPendingReceives() {
    int[] sent = data(0, 100_000);
    if (me == 0) {
      world.Barrier();
      for (int i = 0; i < sent.length; i++) world.Send(sent, i, 1, MPI.INT, 1, i % 1000);
    } else {
      int[] got = blank(sent.length);
      Request[] requests = new Request[got.length];
      for (int i = 0; i < got.length; i++)
        requests[i] = world.Irecv(got, i, 1, MPI.INT, 0, i % 1000);
      world.Barrier();
      Request.Waitall(requests);
      expect("data", sent, got);
    }
  }

  @Case
  void communicatorChurn() throws IOException {
    cloneAndFree(5_000); // Gets the growth due to compilation out of the way.
    long heap = liveHeapBytes();
    long resident = ProcessMemory.bytes("VmRSS");
    cloneAndFree(10_000);
    below("heap growth", MIB / 4, liveHeapBytes() - heap);
    below("growth", 32 * MIB, ProcessMemory.bytes("VmRSS") - resident);
  }

  private void cloneAndFree(int times) {
    for (int i = 0; i < times; i++) {
      Intracomm copy = (Intracomm) world.clone();
      copy.Barrier();
      copy.Free();
    }
  }

  /** Each type takes the engine over 100 KiB. */
  @Case
  void droppedDatatypes() throws IOException {
    int[] scattered = ints(10_000, i -> 9 * i + i * i % 7);
    expectNoLeak(100, () -> Datatype.Dup(Datatype.Indexed_block(1, scattered, MPI.INT)));
  }

  /** The engine holds each message for a Wait that never comes. */
  @Case
  void droppedRequests() throws IOException {
    int[] kibibyte = new int[256];
    expectNoLeak(
        10_000,
        () -> {
          world.Irecv(kibibyte, 0, kibibyte.length, MPI.INT, me, 1);
          world.Issend(kibibyte, 0, kibibyte.length, MPI.INT, me, 1);
          world.Iprobe(me, 2);
        });
  }

  /** A leak would be ten rounds' worth, which is 100 MiB or more. */
  private static void expectNoLeak(int perRound, Runnable dropping) throws IOException {
    long before = 0;
    for (int round = -2; round < 10; round++) {
      if (round == 0) before = ProcessMemory.bytes("VmRSS");
      for (int i = 0; i < perRound; i++) dropping.run();
      System.gc();
      awaitReaper();
    }
    below("growth", 50 * MIB, ProcessMemory.bytes("VmRSS") - before);
  }

  /** What was collected is freed by threads that a busy machine can leave rounds behind. */
  private static void awaitReaper() {
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (!thread.getName().equals("mpj-reaper")) continue;
      do {
        LockSupport.parkNanos(20_000_000);
      } while (thread.getState() != Thread.State.TIMED_WAITING);
    }
  }

  private static void below(String what, long bound, long bytes) {
    check(what + " of " + bytes + " bytes", bytes < bound);
  }

  /** Read from the pools as the collection left them, before any thread allocates again. */
  private static long liveHeapBytes() {
    System.gc();
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getCollectionUsage() != null)
        .mapToLong(pool -> pool.getCollectionUsage().getUsed())
        .sum();
  }
}
