/** The banners of OpenFOAM, Quantum ESPRESSO, GROMACS, NAMD and LAMMPS, which check their input before they start. */
const BANNER =
  /^\W*FOAM FATAL (?:IO )?ERROR|^Error in routine |^Fatal error: [A-Z]|^FATAL ERROR: |^ERROR: .*\.cpp:\d+\)$/;
const OF_THE_MACHINE = /\b(?:reading|writing|alloc|memory|internal|bug|assert|mpi|cuda|signal)/i;

/** Whether an error that no rule knows is a simulation program's own check, and not of its files or its machine. */
export const isOwnCheck = (message: string): boolean => BANNER.test(message) && !OF_THE_MACHINE.test(message);
