//! Correct programs that press on memory, threads, the collector and the scheduler.

use std::fs;

use mpj_tests::{Jdk, Job, tests, tests_on_each_device};

use crate::{LARGE_HEAP, suites};

/// Keeps short-lived garbage from counting as growth.
#[cfg(target_os = "linux")]
const SMALL_NURSERY: &str = "-Xmn8m";

fn collecting(collector: &str) -> Job {
    suites(2, &["Collector"]).options([format!("-XX:+Use{collector}GC"), "-Xmx512m".to_owned()])
}

fn beside_a_twin(device: &'static str) -> impl FnOnce(Job) {
    move |job| {
        let mut twins = [job, twin(2)].map(|job| job.device(device).start());
        for twin in &mut twins {
            twin.await_line("waiting");
        }
        for twin in &twins {
            fs::write(twin.dir().join("go"), "").unwrap();
        }
        for twin in twins {
            twin.wait().succeeds().prints("^rank 1 passed");
        }
    }
}

fn twin(number: u32) -> Job {
    suites(2, &["Ring.onSignal"]).options([format!("-Dring.job={number}")])
}

tests_on_each_device! {
    #[cfg(target_os = "linux")]
    resources: suites(2, &["Resources"]).options([SMALL_NURSERY]);
    #[cfg(target_os = "linux")]
    exhaustion: suites(2, &["Exhaustion"]).options(LARGE_HEAP);
    progress: suites(2, &["Progress"]);
    virtual_threads: suites(2, &["VirtualThreads"]).jdk(Jdk::Newest);
    g1: collecting("G1");
    sixteen_ranks: suites(16, &["Ring.atOnce"]);
    past_two_gibibytes: suites(2, &["HugeMessage"]).options(LARGE_HEAP);
}

tests! {
    parallel_gc: collecting("Parallel");
    zgc: collecting("Z");
    allocating_threads: suites(2, &["Allocators"]).options(["-XX:+UseG1GC", "-Xmx64m"]);
    thirty_two_ranks: suites(32, &["Ring.atOnce"]);
    two_smpdev_jobs: twin(1) => beside_a_twin("smpdev");
    two_niodev_jobs: twin(1) => beside_a_twin("niodev");
}
