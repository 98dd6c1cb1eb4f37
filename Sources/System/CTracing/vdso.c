// A program reads the clock without a system call, through a shared object that the kernel maps into it. This one
// reads Squall's page instead. One thread of a node runs at a time, so it needs no atomic operation.

#include "tracing.h"

#ifdef __x86_64__

#include <elf.h>
#include <string.h>

_Static_assert(offsetof(struct squall_page, wall_offset) == 8 && offsetof(struct squall_page, readings_left) == 24,
               "the code below knows these offsets");

// It is copied, so it refers to nothing outside itself. The page is the one after its own.
__asm__(".pushsection .rodata\n"
        "vdso_code:\n"
        // Takes a clock in edi. Leaves seconds in rax and nanoseconds in rdx, and keeps rdi and rsi.
        "1:  lea 1b(%rip), %r8\n"
        "    or $4095, %r8\n"
        "    inc %r8\n"
        "    decq 24(%r8)\n"
        "    jns 2f\n"
        "    mov $24, %eax\n" // sched_yield
        "    syscall\n"
        "2:  addq $1000, (%r8)\n"
        "    mov 16(%r8), %rax\n"
        "    cmp $11, %edi\n"
        "    ja 3f\n"
        "    mov $0x921, %ecx\n" // The wall clocks are numbers 0, 5, 8 and 11.
        "    bt %edi, %ecx\n"
        "    cmovc 8(%r8), %rax\n"
        "3:  add (%r8), %rax\n"
        "    cqo\n"
        "    mov $1000000000, %ecx\n"
        "    idiv %rcx\n"
        "    ret\n"

        "vdso_clock_gettime:\n"
        "    call 1b\n"
        "    mov %rax, (%rsi)\n"
        "    mov %rdx, 8(%rsi)\n"
        "    xor %eax, %eax\n"
        "    ret\n"

        "vdso_gettimeofday:\n"
        "    test %rsi, %rsi\n"
        "    jz 4f\n"
        "    movq $0, (%rsi)\n"
        "4:  mov %rdi, %rsi\n"
        "    test %rsi, %rsi\n"
        "    jz 5f\n"
        "    xor %edi, %edi\n"
        "    call vdso_clock_gettime\n"
        "    xchg %rax, %rdx\n"
        "    xor %edx, %edx\n"
        "    mov $1000, %ecx\n"
        "    div %rcx\n"
        "    mov %rax, 8(%rsi)\n"
        "5:  xor %eax, %eax\n"
        "    ret\n"

        "vdso_time:\n"
        "    mov %rdi, %rsi\n"
        "    xor %edi, %edi\n"
        "    call 1b\n"
        "    test %rsi, %rsi\n"
        "    jz 6f\n"
        "    mov %rax, (%rsi)\n"
        "6:  ret\n"
        "vdso_end:\n"
        ".popsection\n");

__attribute__((visibility("hidden"))) extern const char vdso_code[], vdso_clock_gettime[], vdso_gettimeofday[],
    vdso_time[], vdso_end[];

enum { function_count = 3, symbol_count = function_count + 1 };
/// ELF's hash of the version's name.
enum { version_hash = 0x3ae75f6 };

struct image {
    Elf64_Ehdr header;
    // With two loadable segments, glibc and Go would fall back on system calls.
    Elf64_Phdr segments[2];
    Elf64_Dyn dynamic[10];
    Elf64_Sym symbols[symbol_count];
    struct {
        Elf64_Word bucket_count, chain_count, bucket, chain[symbol_count];
    } hash;
    // Go looks its symbols up by their version. The first entry stands for the file itself.
    struct version {
        Elf64_Verdef definition;
        Elf64_Verdaux name;
    } versions[2];
    Elf64_Versym symbol_versions[symbol_count];
    char names[96];
    _Alignas(16) char code[];
};

static Elf64_Word add_name(struct image *image, Elf64_Word *used, const char *name) {
    Elf64_Word start = *used;
    memcpy(image->names + start, name, strlen(name));
    *used += strlen(name) + 1;
    return start;
}

void squall_write_vdso(void *page) {
    const struct {
        const char *name, *code;
    } functions[function_count] = {
        {"__vdso_clock_gettime", vdso_clock_gettime},
        {"__vdso_gettimeofday", vdso_gettimeofday},
        {"__vdso_time", vdso_time},
    };
    struct image *image = page;
    *image = (struct image){
        .header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                   .e_type = ET_DYN,
                   .e_machine = EM_X86_64,
                   .e_version = EV_CURRENT,
                   .e_phoff = offsetof(struct image, segments),
                   .e_ehsize = sizeof(Elf64_Ehdr),
                   .e_phentsize = sizeof(Elf64_Phdr),
                   .e_phnum = 2},
        .segments = {{.p_type = PT_LOAD,
                      .p_flags = PF_R | PF_X,
                      .p_filesz = squall_page_size,
                      .p_memsz = squall_page_size,
                      .p_align = squall_page_size},
                     {.p_type = PT_DYNAMIC,
                      .p_flags = PF_R,
                      .p_offset = offsetof(struct image, dynamic),
                      .p_vaddr = offsetof(struct image, dynamic),
                      .p_filesz = sizeof image->dynamic,
                      .p_memsz = sizeof image->dynamic}},
        .dynamic = {{DT_SONAME, {1}},
                    {DT_HASH, {offsetof(struct image, hash)}},
                    {DT_SYMTAB, {offsetof(struct image, symbols)}},
                    {DT_SYMENT, {sizeof(Elf64_Sym)}},
                    {DT_STRTAB, {offsetof(struct image, names)}},
                    {DT_VERDEF, {offsetof(struct image, versions)}},
                    {DT_VERDEFNUM, {2}},
                    {DT_VERSYM, {offsetof(struct image, symbol_versions)}},
                    {DT_STRSZ, {sizeof image->names}}},
        // One bucket chains all symbols, from the last to the first.
        .hash = {1, symbol_count, function_count, {0, 0, 1, 2}},
        .versions = {{{VER_DEF_CURRENT, VER_FLG_BASE, 1, 1, 0, sizeof(Elf64_Verdef), sizeof(struct version)}, {0}},
                     {{VER_DEF_CURRENT, 0, 2, 1, version_hash, sizeof(Elf64_Verdef), 0}, {0}}},
        .symbol_versions = {0, 2, 2, 2},
    };
    Elf64_Word used = 1;
    image->versions[0].name.vda_name = add_name(image, &used, "linux-vdso.so.1");
    image->versions[1].name.vda_name = add_name(image, &used, "LINUX_2.6");
    for (int index = 0; index < function_count; index++) {
        image->symbols[index + 1] = (Elf64_Sym){
            .st_name = add_name(image, &used, functions[index].name),
            .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
            .st_shndx = 1,
            .st_value = offsetof(struct image, code) + ((uintptr_t)functions[index].code - (uintptr_t)vdso_code),
        };
    }
    memcpy(image->code, vdso_code, (uintptr_t)vdso_end - (uintptr_t)vdso_code);
}

#else

void squall_write_vdso(void *page) { (void)page; }

#endif
