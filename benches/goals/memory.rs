//! The memory of all planwave processes while 64 agents live and print.

use std::fs;
use std::path::Path;
use std::time::Duration;

use crate::measure::{Figure, Goal, Outcome, assert_all_done};
use crate::support::{PlanFile, Running, Sandbox, wait_until};

const AGENTS: usize = 64;

/// Once all are alive, each prints 16 MB: short lines, one endless line, binary noise or JSON.
const AGENT: &str = r#"
hold() { until [ -e "$OUT/$1" ] || [ ! -d "$OUT" ]; do sleep 0.5; done; }
hold print
case $(( ${PLANWAVE_PLAN#01-1} % 4 )) in
  0) yes 'a line of output' ;;
  1) yes | tr -d '\n' ;;
  2) cat /dev/urandom ;;
  3) yes '{"type": "assistant", "text": "some words"}' ;;
esac | head -c 16000000
echo "$ID" >> "$OUT/printed"
hold finish
work"#;

pub(crate) fn measure() -> Outcome {
    if !Path::new("/proc/self/smaps_rollup").exists() {
        return Err("it needs Linux's /proc".into());
    }
    let plans = (1..=AGENTS).map(|number| PlanFile::new(&format!("01-1{number}")).task());
    let sandbox = plans.fold(Sandbox::new(), Sandbox::plan).agent(AGENT).commit();
    // A copy shares no pages with any other planwave, and tells this run's processes from theirs.
    let binary = sandbox.beside("planwave");
    fs::copy(env!("CARGO_BIN_EXE_planwave"), &binary).expect("the binary can be copied");
    let mut command = sandbox.program(&binary);
    command.args(["execute-phase", "1", "--jobs", &AGENTS.to_string()]);
    let mut run = Running::start(command);

    wait_until("all agents are alive", || sandbox.calls().len() == AGENTS);
    sandbox.release("print");
    let mut samples = Vec::new();
    let mut all_printed = false;
    while !all_printed {
        assert!(!run.has_ended(), "the run ended early: {:?}", run.so_far());
        all_printed = fs::read_to_string(sandbox.out.join("printed")).is_ok_and(|ids| ids.lines().count() == AGENTS);
        samples.push(sizes_in_kilobytes(&binary));
        std::thread::sleep(Duration::from_millis(50));
    }
    sandbox.release("finish");
    run.finish().exits(0);
    assert_all_done(&sandbox, AGENTS);

    let sizes = samples.iter().max_by_key(|sizes| sizes.iter().sum::<u64>()).expect("a sample");
    let (peak, largest) = (sizes.iter().sum::<u64>(), sizes.iter().max().expect("the runner"));
    let details = vec![
        format!("the peak of {} samples, taken while the agents printed 1 GB", samples.len()),
        format!("{} processes, the largest with {largest} KiB", sizes.len()),
    ];
    Ok(Figure { value: peak as f64 * 1024.0 / 1e6, unit: " MB (PSS)", goal: Goal::AtMost(100.0), details })
}

fn sizes_in_kilobytes(binary: &Path) -> Vec<u64> {
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten().map(|entry| entry.path());
    let ours = processes.filter(|process| fs::read_link(process.join("exe")).is_ok_and(|exe| exe == binary));
    let size = |rollup: String| {
        rollup.lines().find_map(|line| line.strip_prefix("Pss:")?.split_whitespace().next()?.parse().ok())
    };
    ours.filter_map(|process| fs::read_to_string(process.join("smaps_rollup")).ok().and_then(size)).collect()
}
