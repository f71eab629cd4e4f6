//! The command line of a rank's JVM.

use std::path::PathBuf;
use std::process::Command;

use super::binding::Binding;
use crate::home::Home;
use crate::invocation::Invocation;
use crate::java::Java;
use crate::message::{Assignment, Entry, Start};
use crate::scratch::Scratch;
use crate::{Result, archive, debugging};

/// The class that calls a program's `main`. Its arguments are `MAIN RANK NP DEVICE ARGS...`.
pub const RANK_MAIN: &str = "runtime.starter.RankMain";

/// The variables from which a JVM takes more options.
pub const OPTION_VARIABLES: [&str; 3] = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"];

/// The share of memory, in percent, that a JVM allows its heap by default.
const DEFAULT_HEAP: f64 = 25.0;
/// The share for all heaps on a host. The rest is for the JVMs' own needs and the system's.
const ALL_HEAPS: f64 = 85.0;

/// What the JVMs of one host have in common.
pub struct Jvms<'a> {
    start: &'a Start,
    binding: &'a Binding,
    scratch: &'a mut Scratch,
    java: Java,
    jar: Option<PathBuf>,
    cores: u32,
}

impl<'a> Jvms<'a> {
    pub fn new(start: &'a Start, binding: &'a Binding, scratch: &'a mut Scratch) -> Result<Self> {
        Ok(Self {
            start,
            binding,
            scratch,
            java: start.java.find()?,
            jar: Home::find()?.jar()?,
            cores: crate::cores(),
        })
    }

    pub fn command(&mut self, assignment: &Assignment) -> Result<Command> {
        let start = self.start;
        let program = &start.programs[assignment.program];
        let mut command = self.java.command();
        if program.directory.is_dir() {
            command.current_dir(&program.directory);
        } else if !program.portable {
            return Err(format!(
                "the working directory {} does not exist. Name another with -wdir (in a spawn, \
                 the wdir hint), or use -src if the hosts share no file system.",
                program.directory.display()
            ));
        }
        let variables = || start.variables.iter().chain(&program.variables).cloned();
        command.envs(variables());

        let inherited = OPTION_VARIABLES.iter().filter_map(|name| std::env::var(name).ok());
        let set = variables().filter(|(name, _)| OPTION_VARIABLES.contains(&name.as_str()));
        let chosen: Vec<_> = inherited
            .chain(set.map(|(_, value)| value))
            .chain(program.jvm_options.clone())
            .collect();
        let share = Share {
            ranks: start.ranks.len() as u32,
            cores: self.cores,
            has_rank_0: start.ranks.iter().any(|other| other.rank == 0),
        };
        command.args(fixed_options(self.java.version));
        // mpj.jar may then be a named module, but naming one that is absent draws a warning too.
        if self.java.version >= 24 && chosen.iter().any(|it| it.starts_with("--module-path")) {
            command.arg("--illegal-native-access=allow");
        }
        command.args(share.options(assignment.rank, &chosen.join(" ")));
        if let Some(jar) = &self.jar {
            command.args(
                archive::jvm_options(&self.java, jar, &chosen.join(" ")).into_iter().flatten(),
            );
        }
        if !chosen.iter().any(|it| it.contains("ActiveProcessorCount")) {
            command.args(self.binding.jvm_option(assignment.rank, self.cores));
        }
        if let Some(port) = assignment.debug_port {
            command.arg(debugging::jvm_option(assignment.rank, port, &chosen)?);
        }

        let (main, jar) = match &program.entry {
            Entry::Class(name) => (name.clone(), None),
            Entry::Jar(place) => {
                let jar = self.scratch.locate(place);
                (format!("jar:{}", jar.display()), Some(jar))
            }
        };
        let named = program.class_path.iter().map(|place| self.scratch.locate(place));
        let (rank, size) = (assignment.rank.to_string(), start.size.to_string());
        let mut options = program.jvm_options.clone();
        options.retain(|option| assignment.rank == 0 || !claims_debug_port(option));
        let invocation = Invocation {
            options: &options,
            jar: self.jar.as_deref(),
            class_path: jar.into_iter().chain(named).collect(),
            class: RANK_MAIN,
            arguments: [&[main, rank, size, start.device.clone()], &program.arguments[..]].concat(),
        };
        invocation.append_to(&mut command, self.scratch)?;
        Ok(command)
    }
}

/// Whether this JVM option starts the debugger's agent.
pub fn is_debugger(option: &str) -> bool {
    option.starts_with("-agentlib:jdwp") || option.starts_with("-Xrunjdwp")
}

/// Whether only one JVM can have this option, since it listens at or calls a debugger's fixed port.
pub fn claims_debug_port(option: &str) -> bool {
    let address = option.split_once("address=").map(|(_, rest)| rest);
    let port = address.and_then(|rest| rest.split(',').next()?.rsplit(':').next());
    is_debugger(option) && port.is_some_and(|port| port != "0")
}

/// What the JIT would get wrong about the library's own methods.
const JIT_HINTS: [&str; 5] = [
    "-XX:CompileCommand=quiet",
    // It would compile all that these call again into each layer of the API above them: the object
    // codec for seconds, on the cores where the ranks wait for each other.
    "-XX:CompileCommand=dontinline,mpjdev.ObjectGroup::read",
    "-XX:CompileCommand=dontinline,mpjdev.ObjectGroup::write",
    "-XX:CompileCommand=dontinline,mpjdev.Pocket::fill",
    "-XX:CompileCommand=dontinline,mpjdev.Pocket::empty",
];

/// The options that every rank gets.
pub fn fixed_options(version: u32) -> Vec<&'static str> {
    // A killed JVM would leave its file of performance counters behind.
    let mut options = vec!["-XX:-UsePerfData"];
    options.extend(JIT_HINTS);
    // Older versions do not warn without it, and start more slowly with it.
    if version >= 24 {
        options.push("--enable-native-access=ALL-UNNAMED");
    }
    // With the default of 2, a thread that pins arrays causes false OutOfMemoryErrors in others.
    if version < 25 {
        options.extend(["-XX:+UnlockDiagnosticVMOptions", "-XX:GCLockerRetryAllocationCount=100"]);
    }
    options
}

/// How the ranks of a host share it. Left alone, each JVM would size itself for the whole host.
struct Share {
    ranks: u32,
    cores: u32,
    has_rank_0: bool,
}

impl Share {
    /// Options for whatever the user's `chosen` ones leave open.
    fn options(&self, rank: u32, chosen: &str) -> Vec<String> {
        let is_open = |names: &[&str]| !names.iter().any(|name| chosen.contains(name));
        let mut options = Vec::new();

        // Rank 0 often holds most of the data, so it keeps the default.
        let heap = match self.has_rank_0 {
            true => (ALL_HEAPS - DEFAULT_HEAP) / f64::from(self.ranks - 1),
            false => ALL_HEAPS / f64::from(self.ranks),
        };
        if rank != 0
            && heap < DEFAULT_HEAP
            && is_open(&["-Xmx", "MaxHeapSize", "MaxRAM", "CompressedOops"])
        {
            options.push(format!("-XX:MaxRAMPercentage={heap:.3}"));
            // Naming a percentage would otherwise let a large host's heaps outgrow short pointers.
            options.push("-XX:+UseCompressedOops".into());
        }

        // These are the JVM's own formulas, applied to the rank's cores. ActiveProcessorCount
        // would do it in one option, but also changes the collector and what the program sees.
        let cores = (self.cores / self.ranks).max(1);
        if cores < self.cores && is_open(&["ActiveProcessorCount"]) {
            if is_open(&["GCThreads", "RefinementThreads"]) {
                let threads = cores.min(8) + cores.saturating_sub(8) * 5 / 8;
                options.push(format!("-XX:ParallelGCThreads={threads}"));
            }
            if is_open(&["CICompilerCount"]) {
                let log = cores.ilog2();
                let threads = (log * log.max(1).ilog2() * 3 / 2).max(2);
                options.push(format!("-XX:CICompilerCount={threads}"));
            }
        }
        options
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn options(ranks: u32, rank: u32, chosen: &str) -> String {
        let share = Share { ranks, cores: 64, has_rank_0: true };
        share.options(rank, chosen).join(" ").replace("-XX:", "")
    }

    #[test]
    fn a_debugger_without_a_fixed_port_suits_every_rank() {
        assert!(claims_debug_port("-agentlib:jdwp=address=*:5000,server=y"));
        assert!(claims_debug_port("-Xrunjdwp:server=n,address=5005"));
        assert!(!claims_debug_port("-agentlib:jdwp=address=[::1]:0,server=y"));
        assert!(!claims_debug_port("-agentlib:jdwp=server=y"));
        assert!(!claims_debug_port("-Daddress=5005"));
    }

    #[test]
    fn ranks_share_the_host_except_where_the_user_has_chosen() {
        assert_eq!(options(1, 0, ""), "");
        assert_eq!(options(2, 1, ""), "ParallelGCThreads=23 CICompilerCount=15");
        assert_eq!(options(121, 0, ""), "ParallelGCThreads=1 CICompilerCount=2");
        assert_eq!(
            options(121, 1, "-XX:ActiveProcessorCount=4"),
            "MaxRAMPercentage=0.500 +UseCompressedOops"
        );
        assert_eq!(options(16, 1, "-Xmx1g -XX:ConcGCThreads=9"), "CICompilerCount=3");
    }
}
