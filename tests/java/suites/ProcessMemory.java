package suites;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** This process's memory, as Linux sees it. */
final class ProcessMemory {
  private ProcessMemory() {}

  /** A field of {@code /proc/self/status}. */
  static long bytes(String field) throws IOException {
    for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
      if (line.startsWith(field)) return Long.parseLong(line.replaceAll("\\D", "")) << 10;
    }
    throw new IOException("no " + field + " in /proc/self/status");
  }

  /**
   * Runs {@code body} while the address space may grow by only {@code room}, as under ulimit -v.
   */
  static void confined(long room, Runnable body) throws IOException, InterruptedException {
    limit("unlimited"); // Starts the JVM's thread for child processes, which takes room too.
    limit(Long.toString(bytes("VmSize") + room));
    try {
      body.run();
    } finally {
      limit("unlimited");
    }
  }

  private static void limit(String bytes) throws IOException, InterruptedException {
    String pid = Long.toString(ProcessHandle.current().pid());
    Process prlimit = new ProcessBuilder("prlimit", "--pid", pid, "--as=" + bytes + ":").start();
    Suite.expect("prlimit's status", 0, prlimit.waitFor());
  }
}
