// Many steps in one launch on a CPU, with a work-group for each thread. The host writes a script of jobs for each
// thread, so that a thread keeps to the same part of every image. One that runs out of jobs takes another's. It waits
// only for jobs that are under way, so a single thread could finish the whole chain.
//
// These macros are generated:
//   THREADS, ROUNDS, JOBS  how many there are
//   RUN_COMMAND            a case for each kind of command

// The script starts with the position of each thread's first job. A job is followed by its commands.
typedef struct
{
    long words;
    // It may start once this many jobs are done, and its round is over once that many are.
    long awaited;
    long through_round;
    long round;
} Job;

typedef struct
{
    long words;
    long kind;
    long first;
    long end;
} Command;

// A command is followed by an offset for each of its pointers.
#define offset(index) ((__global const long*)(command + 1))[index]

typedef struct
{
    long value;
    long rest_of_line[15];
} Counter;

typedef struct
{
    struct
    {
        Counter count;
        Counter clock_at_end;
    } rounds[1 + ROUNDS];
    Counter arrived, left, done;
    long cores_taken[16];
    // How many words of its script have been taken from each thread.
    Counter taken[THREADS];
} State;

// Its command holds the distance and the bytes in place of a range.
static void slide_window(__global uchar* buffer, ulong to, long distance, long bytes)
{
    __global uchar* start = buffer + to;
    long at = 0;
    for (; at + 64 <= bytes; at += 64)
        vstore16(vload16(0, (__global uint*)(start + distance + at)), 0, (__global uint*)(start + at));
    for (; at < bytes; ++at)
        start[at] = start[distance + at];
}

static __attribute__((noinline)) void run_job(CHAIN_PARAMETERS, __local uchar* scratch, __global const Job* job)
{
    __global const long* next = (__global const long*)(job + 1);
    for (; next < (__global const long*)job + job->words; next += *next)
    {
        __global const Command* command = (__global const Command*)next;
        switch (command->kind)
        {
            RUN_COMMAND
        }
    }
}

#if ROUNDS > 1
// Null unless the next job of that thread may start.
static __global const Job* take_job(__global const long* script, __global State* state, int thread, long done)
{
    __global long* counter = &state->taken[thread].value;
    long taken = __atomic_load_n(counter, __ATOMIC_RELAXED);
    __global const Job* job = (__global const Job*)(script + script[thread] + taken);
    const bool is_mine = job->awaited <= done && __sync_bool_compare_and_swap(counter, taken, taken + job->words);
    return is_mine ? job : 0;
}

static void run_jobs(CHAIN_PARAMETERS, __local uchar* scratch, __global const long* script, __global State* state,
                     int thread)
{
    if (__sync_fetch_and_add(&state->arrived.value, 1) == 0)
        state->rounds[0].clock_at_end.value = __builtin_readcyclecounter();
    find_own_core(state->cores_taken);
    uint waits = 0;
    for (long done = 0; done < JOBS; done = __atomic_load_n(&state->done.value, __ATOMIC_ACQUIRE))
    {
        __global const Job* last = 0;
        long finished = 0;
        for (int other = 0; other < THREADS && finished == 0; ++other)
            for (__global const Job* job; (job = take_job(script, state, (thread + other) % THREADS, done)); last = job)
            {
                run_job(CHAIN_ARGUMENTS, scratch, job);
                ++finished;
            }
        waits = finished == 0 ? waits + 1 : 0;
        if (finished == 0)
            wait_a_moment(waits);
        else if (__sync_add_and_fetch(&state->done.value, finished) == last->through_round)
            state->rounds[last->round].clock_at_end.value = __builtin_readcyclecounter();
    }

    if (__sync_add_and_fetch(&state->left.value, 1) < THREADS)
        return;
    state->arrived.value = state->left.value = state->done.value = 0;
    for (int word = 0; word < 16; ++word)
        state->cores_taken[word] = 0;
    for (int other = 0; other < THREADS; ++other)
        state->taken[other].value = 0;
}
#endif

// The scratch memory is an argument, since PoCL mistranslates a kernel's own array where functions are not inlined.
__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void run(CHAIN_PARAMETERS, __global const long* script,
                                                                 __global State* state, __local float16* local_memory)
{
    __local uchar* scratch = (__local uchar*)local_memory;
#if ROUNDS > 1
    run_jobs(CHAIN_ARGUMENTS, scratch, script, state, get_group_id(0));
#else
    // A band alone has one job for each thread, and needs nothing beyond OpenCL.
    run_job(CHAIN_ARGUMENTS, scratch, (__global const Job*)(script + script[get_group_id(0)]));
#endif
}
