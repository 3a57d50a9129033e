// What a thread of an x86 CPU's driver asks of Linux, so that waiting for another does not keep that one from running.

#ifdef __linux__
enum
{
    SCHED_YIELD = 24,
    NANOSLEEP = 35,
    GETCPU = 309
};

static void call_system(long number, void* argument)
{
    __asm__ volatile("syscall" : "+a"(number) : "D"(argument), "S"(0L), "d"(0L) : "rcx", "r11", "memory");
}
#else
#define call_system(number, argument)
#endif

static void wait_a_moment(uint earlier_waits)
{
    __asm__ volatile("pause");
    if (earlier_waits >= 256)
        call_system(SCHED_YIELD, 0);
}

// The host's thread still holds a core while the driver's wake up, so two of those often start on one core, and stay
// there. The first lets the second run. That one finds its core taken, sleeps for an instant, and wakes on a free one.
static void find_own_core(volatile __global long* cores_taken)
{
    uint core = 0;
    call_system(GETCPU, &core);
    long instant[2] = {0, 1};
    if ((__sync_fetch_and_or(&cores_taken[core / 64 % 16], 1UL << core % 64) >> core % 64 & 1) != 0)
        call_system(NANOSLEEP, instant);
    else
        call_system(SCHED_YIELD, 0);
}
