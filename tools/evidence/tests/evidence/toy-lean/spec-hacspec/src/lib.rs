pub const SECRET: u8 = 7;
