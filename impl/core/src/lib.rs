//! Sans-IO KEMTLS protocol core for no_std with alloc.
