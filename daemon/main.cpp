#include "daemon/cli/command_line.h"

int main(int argc, char** argv) { return static_cast<int>(gimpsd::cli::run_command_line(argc, argv)); }
