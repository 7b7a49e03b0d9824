directed:
  - {name: one_byte, values: {Src: 0x0, Dst: 0x100, Len: 1}}
  - {name: inside_one_word, values: {Src: 0x3, Dst: 0x101, Len: 2}}
  - {name: across_pages, values: {Src: 0xffd, Dst: 0x2ffe, Len: 7}}

# These run only with --vector-mode=test, or by name.
test:
  - {name: half_the_ram, values: {Src: 0x0, Dst: 0x8000, Len: 32KiB}}
