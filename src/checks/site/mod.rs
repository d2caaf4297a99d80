//! The static checks and the free-tier transaction.
