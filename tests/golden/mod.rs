//! Whole reports of real profiles, which guard their wording and layout.
//!
//! After a change that is meant, run these with `INSTA_UPDATE=always` and read the difference.

use crate::support::pconv;

/// A name for each profile, and its file in `fixtures/`.
const PROFILES: [(&str, &str); 17] = [
    ("python-cprofile", "pstats/shop-py3.11.pstats"),
    ("python-django", "truth/orders.pstats.gz"),
    ("python-sampled", "slow-spots/python.folded.gz"),
    ("node", "slow-spots/node.cpuprofile.gz"),
    ("node-idle", "cpuprofile/app.cpuprofile"),
    ("go", "slow-spots/go.pb.gz"),
    ("go-heap", "pprof/heap.pb.gz"),
    ("java", "jfr/jdk17.jfr.gz"),
    ("rust", "slow-spots/rust.perf.txt.gz"),
    ("c", "slow-spots/c.perf.txt.gz"),
    ("cpp-heap", "massif/stock.massif"),
    ("php", "callgrind/xdebug.cachegrind"),
    ("python-pandas", "looks/pandas.pstats.gz"),
    ("python-tests", "looks/networkx-tests.pstats.gz"),
    ("go-generics", "looks/go-mutex.pb.gz"),
    ("java-service", "looks/java-locks.jfr.gz"),
    ("rust-inlined", "looks/rust.callgrind.gz"),
];

/// A name for each comparison, and its two sides in `fixtures/`.
const COMPARISONS: [(&str, &str, &str); 12] = [
    ("python-django", "gate/orders-n-plus-1/base", "gate/orders-n-plus-1/new"),
    ("python-upgrade", "gate/idna-upgrade/base", "gate/idna-upgrade/new"),
    ("python-speed-up", "gate/packaging-source/new", "gate/packaging-source/base"),
    ("python-sampled", "gate/networkx-sampled/base", "gate/networkx-sampled/new"),
    ("python-noisy", "gate/noisy/base", "gate/noisy/new"),
    ("python-one-run", "pstats/shop-py3.11.pstats", "pstats/shop-py3.11-slower.pstats"),
    ("node", "gate/node-slower/base", "gate/node-slower/new"),
    ("node-same", "gate/node-same/base", "gate/node-same/new"),
    ("go", "gate/go-fixed-work/base", "gate/go-fixed-work/new"),
    ("go-fixed-time", "gate/go-fixed-time/base", "gate/go-fixed-time/new"),
    ("rust", "gate/rust-regex/base", "gate/rust-regex/new"),
    ("c", "callgrind/plain.callgrind", "callgrind/twice-the-work.callgrind"),
];

fn assert_golden(name: &str, command: &str) {
    let run = pconv().words(command).run();
    assert!(matches!(run.code, Some(0 | 3)), "{command}: {}", run.stderr);
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, format!("$ pconv {command}\n{}", run.text()));
    });
}

#[test]
fn summaries_read_as_before() {
    for (name, file) in PROFILES {
        assert_golden(&format!("summary-{name}"), &format!("summary fixtures/{file}"));
    }
}

#[test]
fn first_screens_of_awkward_recordings_read_as_before() {
    for file in [
        "asyncio.pstats",
        "asyncio.ystat",
        "black.importtime.txt",
        "black.pstats",
        "cpp.perf",
        "fastapi-3.11.pstats",
        "fastapi-3.13.pstats",
        "go-block.pb",
        "minified.cpuprofile",
        "one-thread-3.11.pstats",
        "php-twig.callgrind",
        "rust-no-frame-pointers.perf",
        "sqlite.perf",
        "threads-3.11.pstats",
        "threads-3.13.pstats",
        "threads.pyspy.txt",
        "tracemalloc.folded",
        "tsc.cpuprofile",
    ] {
        assert_golden(&format!("screen-{file}"), &format!("summary fixtures/looks/{file}.gz"));
    }
    assert_golden("screen-tsx.cpuprofile", "summary fixtures/source-maps/tsx.cpuprofile.gz");
}

#[test]
fn trees_read_as_before() {
    for (name, file) in PROFILES {
        assert_golden(&format!("tree-{name}"), &format!("tree fixtures/{file} -n 5"));
    }
}

/// Markdown quotes no source, so this does not depend on the C++ headers that a machine has.
#[test]
fn templates_are_named_as_before() {
    assert_golden("summary-cpp", "summary fixtures/looks/cpp.callgrind.gz -t markdown");
}

#[test]
fn overviews_read_as_before() {
    for (name, file) in [
        ("python-pandas", "pandas.pstats.gz"),
        ("cpp", "cpp.callgrind.gz"),
        ("go-generics", "go-mutex.pb.gz"),
    ] {
        assert_golden(&format!("overview-{name}"), &format!("fixtures/looks/{file} --overview"));
    }
}

#[test]
fn comparisons_read_as_before() {
    for (name, base, new) in COMPARISONS {
        let command = format!("diff fixtures/{base} fixtures/{new} --fail-over 10 -r 4");
        assert_golden(&format!("diff-{name}"), &command);
    }
}
