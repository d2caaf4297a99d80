//! Chooses what to observe. It reads formats to decide its next step, and never judges.
