//! What the command line says about branch targets (BTI), signed returns (PAC) and the guarded control stack (GCS).

use crate::arch::Protection;
use crate::args::{Config, Report};
use crate::diagnostic::Result;
use crate::elf::{GNU_PROPERTY_AARCH64_FEATURE_1_BTI, GNU_PROPERTY_AARCH64_FEATURE_1_PAC};
use crate::ensure;

const GNU_PROPERTY_AARCH64_FEATURE_1_GCS: u32 = 4;

pub fn protections(config: &Config) -> Result<Vec<Protection>> {
    let z = &config.z;
    ensure!(z.cet_report == Report::Ignore, "-z cet-report is only supported on x86-64");
    ensure!(!z.retpolineplt, "-z retpolineplt is only supported on x86-64");
    let bti = Protection::new(GNU_PROPERTY_AARCH64_FEATURE_1_BTI, "GNU_PROPERTY_AARCH64_FEATURE_1_BTI", z.bti_report);
    let pac = Protection::new(GNU_PROPERTY_AARCH64_FEATURE_1_PAC, "GNU_PROPERTY_AARCH64_FEATURE_1_PAC", Report::Ignore);
    let gcs = Protection::new(GNU_PROPERTY_AARCH64_FEATURE_1_GCS, "GNU_PROPERTY_AARCH64_FEATURE_1_GCS", z.gcs_report);
    Ok(vec![
        bti.forced_with_warning(z.force_bti),
        pac.forced_with_warning(z.pac_plt),
        Protection { forced: z.gcs, library_report: z.gcs_report_dynamic, ..gcs },
    ])
}
