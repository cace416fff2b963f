//! Our SHA-3 callbacks for liboqs: copies of its own tables, with some entries wrapped.
//!
//! All hashing is still done by liboqs's code.

#![allow(unsafe_code)]

mod intercept;
mod recycle;
mod tables;

use std::ffi::CStr;

use tables::{FOUR_WAY, LAYOUT_VERSION, ONE_WAY};

/// Installs the wrappers, unless liboqs is a release whose tables we have not read.
///
/// # Safety
///
/// No other thread may be in liboqs.
pub(crate) unsafe fn install() {
    // SAFETY: liboqs returns a string literal.
    let version = unsafe { CStr::from_ptr(oqs::ffi::common::OQS_version()) };
    if !version.to_bytes().starts_with(LAYOUT_VERSION) {
        return;
    }
    // SAFETY: in this release the tables have our layout. liboqs keeps the pointers, so the copies
    // are never freed.
    unsafe {
        let (mut one_way, mut four_way) = (Box::new(ONE_WAY), Box::new(FOUR_WAY));
        intercept::wrap(&mut one_way, &mut four_way);
        recycle::wrap(&mut one_way, &mut four_way);
        tables::OQS_SHA3_set_callbacks(Box::into_raw(one_way));
        tables::OQS_SHA3_x4_set_callbacks(Box::into_raw(four_way));
    }
}
