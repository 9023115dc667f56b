//! Each scenario file is one test.

use domesday_scenarios::{Table, files, folder, run};
use libtest_mimic::{Arguments, Trial};

fn main() {
    let show = |table: &Table| {
        if std::env::var_os("SHOW").is_some() {
            println!("entry {}", table.campaign.size() - 1);
            table.told().iter().for_each(|(rule, sentence)| println!("  {rule}: {sentence}"));
        }
    };
    let trial = |file: std::path::PathBuf| {
        let name = file.strip_prefix(folder()).unwrap_or(&file).with_extension("");
        Trial::test(name.display().to_string(), move || Ok(run(&file, show)?))
    };
    libtest_mimic::run(&Arguments::from_args(), files().into_iter().map(trial).collect()).exit();
}
