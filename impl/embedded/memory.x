/* qemu's mps2-an386. This RAM is the part that the host can map and read back.
   It is larger than the target, so that going over gives a figure and not a crash. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 1M
  RAM : ORIGIN = 0x21000000, LENGTH = 512K
}
