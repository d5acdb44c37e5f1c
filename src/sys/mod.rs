//! What rld asks of the operating system.
