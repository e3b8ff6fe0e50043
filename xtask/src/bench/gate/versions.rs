//! The versions of the trial's program, each as edits to its source.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

pub(super) const FILES: [(&str, &str); 5] = [
    ("bench.py", include_str!("app/bench.py")),
    ("shop/__init__.py", include_str!("app/shop/__init__.py")),
    ("shop/models.py", include_str!("app/shop/models.py")),
    ("shop/rules.py", include_str!("app/shop/rules.py")),
    ("shop/views.py", include_str!("app/shop/views.py")),
];

/// Text that occurs once in the program, and what replaces it. `AMOUNT` stands for a number.
pub(super) type Edit = (&'static str, &'static str);

const SECOND_LOOP: &str = "    for step in range(1500):\n        state = (state * 17";
const CHECKSUM_CALL: &str = "    check = rules.checksum(order.pk)\n";
const BOTH_LOOPS: &str = "    check = order.pk
    for step in range(1500):
        check = (check * 31 + step) % 1_000_003
    for step in range(1500):
        check = (check * 17 + step) % 999_983
";

/// Changes that must pass.
pub(super) const HARMLESS: [(&str, &[Edit]); 6] = [
    ("unchanged", &[("import re\n", "# Every line below has moved.\nimport re\n")]),
    (
        "extracted",
        &[(
            "    return HttpResponse(engines",
            "    return page(orders)\n\n\ndef page(orders):\n    return HttpResponse(engines",
        )],
    ),
    ("inlined", &[(CHECKSUM_CALL, BOTH_LOOPS)]),
    (
        "split",
        &[
            (
                SECOND_LOOP,
                "    return state\n\n\ndef seal(state):\n    for step in range(1500):\n        \
                 state = (state * 17",
            ),
            ("rules.checksum(order.pk)", "rules.seal(rules.checksum(order.pk))"),
        ],
    ),
    (
        "renamed-and-moved",
        &[
            ("rules.checksum(order.pk)", "digest(order.pk)"),
            ("import Order\n", "import Order, digest\n"),
            (
                "def fill()",
                "def digest(state):
    for step in range(1500):
        state = (state * 31 + step) % 1_000_003
    for step in range(1500):
        state = (state * 17 + step) % 999_983
    return state\n\n\ndef fill()",
            ),
        ],
    ),
    ("replaced", &[("rules.is_blocked(order.pk)", "rules.BLOCKED.count(order.pk) > 0")]),
];

/// A regression whose size can be chosen.
#[derive(Debug)]
pub(super) struct Plant {
    pub(super) name: &'static str,
    /// The function that must be named as the first cause.
    pub(super) function: &'static str,
    pub(super) file: &'static str,
    pub(super) edits: &'static [Edit],
    /// An amount to try first. The added cost is in proportion to the amount.
    pub(super) probe: u64,
}

pub(super) const PLANTS: [Plant; 4] = [
    Plant {
        name: "slower-loop",
        function: "checksum",
        file: "rules.py",
        edits: &[(
            SECOND_LOOP,
            "    for step in range(1500 + AMOUNT):\n        state = (state * 17",
        )],
        probe: 5000,
    },
    Plant {
        name: "more-queries",
        function: "label",
        file: "models.py",
        edits: &[
            ("class Customer(", "QUERIES = list(range(AMOUNT))\n\n\nclass Customer("),
            (
                "        return f\"{self.pk}",
                "        for _ in QUERIES[self.pk - 1 :: 120]:
            Customer.objects.get(pk=self.customer_id)
        return f\"{self.pk}",
            ),
        ],
        probe: 60,
    },
    Plant {
        name: "lost-cache",
        function: "tax_rate",
        file: "rules.py",
        edits: &[(
            "    tax = int(",
            "    for _ in range(order.pk - 1, AMOUNT, 120):
        rules.tax_rate.cache_clear()
        rules.tax_rate()
    tax = int(",
        )],
        probe: 150,
    },
    Plant {
        name: "slower-import",
        function: "<module>",
        file: "rules.py",
        edits: &[("for n in range(10)]", "for n in range(10 + AMOUNT)]")],
        probe: 150,
    },
];

/// Writes the program with some edits into a folder.
pub(super) fn check_out(folder: &Path, edits: &[Edit], amount: u64) -> Result<()> {
    let mut files = FILES.map(|(name, text)| (name, text.to_owned()));
    for (from, to) in edits {
        let count: usize = files.iter().map(|(_, text)| text.matches(from).count()).sum();
        ensure!(count == 1, "the trial's program has {from:?} {count} times");
        for (_, text) in &mut files {
            *text = text.replace(from, &to.replace("AMOUNT", &amount.to_string()));
        }
    }
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder.join("shop"))?;
    for (name, text) in files {
        fs::write(folder.join(name), text)?;
    }
    Ok(())
}
