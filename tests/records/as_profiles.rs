//! Records given to the commands for profiles, and to each other's.

use super::number;
use crate::support::{Scratch, assert_close, fixtures_in, named, pconv};

#[test]
fn plain_pconv_runs_the_records_own_command() {
    for (command, paths) in [
        ("durations", "fixtures/radical/two-hosts"),
        ("durations", "fixtures/radical/entk-6col/radical.entk.wfprocessor.0000-proc.prof"),
        ("timings", "fixtures/csp/sim.cycle_data.csv fixtures/csp/sim.node_data.csv"),
        ("timings", "fixtures/csp/sim.dump_stats.pickle"),
        ("timings", "fixtures/csp/live.json"),
        ("usage", "fixtures/o2/sim-log"),
        ("usage", "fixtures/o2/serial/cpu_evolution_21896.txt"),
        ("usage", "fixtures/o2/serial/time_evolution_21896.txt"),
    ] {
        let plain = pconv().words(paths).succeeds().says(&format!("pconv {command}"));
        assert_eq!(plain.text(), pconv().arg(command).words(paths).succeeds().text());
    }
}

#[test]
fn the_wrong_command_names_the_right_one() {
    for (arguments, right) in [
        ("top fixtures/o2/serial/mem_evolution_21896.txt", "usage"),
        ("top fixtures/csp/sim.cycle_data.csv", "timings"),
        ("durations fixtures/csp/live.json", "timings"),
        ("usage fixtures/radical/two-hosts/client.0000.prof", "durations"),
        ("timings fixtures/o2/serial/mem_evolution_21896.txt", "usage"),
    ] {
        pconv().words(arguments).exits(1).says(&format!("use `pconv {right}`"));
    }
}

#[test]
fn a_workflow_is_a_profile_of_task_time() {
    let log = "#time,event,comp,thread,uid,state,msg\n\
               10,advance,c,t,stage.0,A,pipeline.0\n20,advance,c,t,stage.0,DONE,pipeline.0\n\
               11,advance,c,t,task.0,A,stage.0\n12,advance,c,t,task.0,B,stage.0\n15,advance,c,t,task.0,DONE,stage.0\n\
               13,advance,c,t,task.1,B,stage.0\n18,advance,c,t,task.1,DONE,stage.0\n";
    let profile = pconv().words("-t json").stdin(log).succeeds().json();
    for (name, own, total) in
        [("pipeline.0", 0.0, 12.0), ("stage.0", 3.0, 12.0), ("task.0", 0.0, 4.0), ("B", 8.0, 8.0)]
    {
        let function = named(&profile["functions"], name);
        assert_eq!((number(&function["self"]), number(&function["total"])), (own, total), "{name}");
    }
}

#[test]
fn the_files_of_a_session_are_read_together() {
    let folder = pconv().words("fixtures/radical/entk-current -t json").succeeds().json();
    let files =
        pconv().args(fixtures_in("radical/entk-current")).words("-t json").succeeds().json();
    assert_eq!(files["functions"], folder["functions"]);
    // radical.analytics gives this task the range [0.1844635, 0.2701447].
    assert_close(
        number(&named(&folder["functions"], "task.000000")["total"]),
        0.0856812,
        1e-6,
        "task time",
    );
}

#[test]
fn empty_logs_are_part_of_their_session() {
    let scratch = Scratch::new();
    let header = "#time,event,comp,thread,uid,state,msg\n";
    let start = format!("{header}10,advance,c,t,task.0,A,\n");
    let end = format!("{header}14,advance,c,t,task.0,DONE,\n");
    let files = [("a.prof", ""), ("b.prof", ""), ("c.prof", &start), ("d.prof", &end)];
    for (name, text) in files {
        std::fs::write(scratch.path(name), text).unwrap();
    }
    let logs = || pconv().args(files.map(|(name, _)| scratch.path(name)));
    logs().succeeds().says("running `pconv durations`");
    // The task enters its state in one file, and leaves it in another.
    assert_eq!(number(&logs().words("-t json").succeeds().json()["total"]), 4.0);
}

#[test]
fn node_timings_are_a_flat_profile() {
    let profile = pconv().words("fixtures/csp/live.json -t json").succeeds().json();
    let price = named(&profile["functions"], "price");
    assert_eq!(
        [&price["self"], &price["total"], &price["calls"]].map(number),
        [0.001797411, 0.001797411, 30.0]
    );
    pconv()
        .words("fixtures/csp/dynamic.node_data.csv -t json")
        .succeeds()
        .says("dynamic<sub> includes");
}

#[test]
fn top_and_diff_take_records() {
    assert!(
        pconv().words("top fixtures/csp/sim.node_data.csv").succeeds().text().contains("price")
    );
    for (sides, name) in [
        ("fixtures/csp/sim.node_data.csv fixtures/csp/live.json", "price"),
        ("fixtures/radical/entk-6col fixtures/radical/entk-7col", "radical.entk.task.0000"),
    ] {
        let diff = pconv().words("diff -t json").words(sides).succeeds().json();
        let alone =
            pconv().words("-t json").arg(sides.split(' ').next().unwrap()).succeeds().json();
        assert_eq!(
            named(&diff["functions"], name)["base"]["total"],
            named(&alone["functions"], name)["total"]
        );
    }
}

#[test]
fn a_profile_is_sent_to_the_commands_for_profiles() {
    for command in ["durations", "timings", "usage"] {
        let run = pconv().args([command, "fixtures/pstats/shop-py3.12.pstats"]).exits(1);
        run.says("pstats format").says("`pconv top`");
    }
}

#[test]
fn csps_pair_of_files_is_a_report_or_a_profile() {
    let nodes = "fixtures/csp/sim.node_data.csv";
    let pair = format!("{nodes} fixtures/csp/sim.cycle_data.csv");
    pconv().words(&pair).words("-t html").succeeds().says("running `pconv timings`");
    for flags in ["top", "-t dot"] {
        let run = pconv().words(flags).words(&pair).succeeds().says("left out");
        assert!(run.text().contains("price"));
    }
}
