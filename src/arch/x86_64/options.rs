//! What the command line says about indirect branch tracking (IBT) and the shadow stack.

use crate::arch::Protection;
use crate::args::{Config, Report};
use crate::diagnostic::Result;
use crate::elf::{GNU_PROPERTY_X86_FEATURE_1_IBT, GNU_PROPERTY_X86_FEATURE_1_SHSTK};
use crate::ensure;

pub fn protections(config: &Config) -> Result<Vec<Protection>> {
    let z = &config.z;
    for (option, is_given) in [
        ("--fix-cortex-a53-843419", config.fix_cortex_a53_843419),
        ("--fix-cortex-a53-835769", config.fix_cortex_a53_835769),
        ("--execute-only", config.execute_only),
        ("-z force-bti", z.force_bti),
        ("-z pac-plt", z.pac_plt),
        ("-z gcs", z.gcs.is_some()),
        ("-z bti-report", z.bti_report != Report::Ignore),
        ("-z gcs-report", z.gcs_report != Report::Ignore),
        ("-z gcs-report-dynamic", z.gcs_report_dynamic != Report::Ignore),
        ("-z pauth-report", z.pauth_report != Report::Ignore),
        ("-z execute-only-report", z.execute_only_report != Report::Ignore),
    ] {
        ensure!(!is_given, "{option} is only supported on AArch64");
    }
    // A retpoline returns to an address that no call pushed, and its entries have no landing pads.
    ensure!(
        !(z.retpolineplt && (z.ibt || z.ibtplt || z.shstk)),
        "-z retpolineplt may not be used with -z ibt, -z ibtplt or -z shstk"
    );
    let protection = |bit, name, is_wanted: bool| Protection {
        forced: (is_wanted || z.retpolineplt).then_some(is_wanted),
        ..Protection::new(bit, name, z.cet_report)
    };
    Ok(vec![
        protection(GNU_PROPERTY_X86_FEATURE_1_IBT, "GNU_PROPERTY_X86_FEATURE_1_IBT", z.ibt)
            .forced_with_warning(z.force_ibt),
        protection(GNU_PROPERTY_X86_FEATURE_1_SHSTK, "GNU_PROPERTY_X86_FEATURE_1_SHSTK", z.shstk),
    ])
}
