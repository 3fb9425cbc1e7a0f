// The options of warplint. LLVM's option library parses them and prints their help.
include "llvm/Option/OptParser.td"

// Takes its value as `--name VALUE` or `--name=VALUE`.
multiclass Valued<string name, string value, string help> {
  def NAME : Separate<["--"], name>, MetaVarName<value>, HelpText<help>;
  def NAME#_eq : Joined<["--"], name#"=">, Alias<!cast<Separate>(NAME)>;
}

def Input : OptionGroup<"input">, HelpText<"WHAT TO ANALYZE">;
let Group = Input in {
def database : JoinedOrSeparate<["-"], "p">, MetaVarName<"DIR">,
  HelpText<"The folder of compile_commands.json; with no FILE, all of its CUDA files">;
defm gpu : Valued<"gpu", "NAME", "A GPU, an architecture, a .yaml file or 'all'; may be repeated (default: that of the flags, else h100)">;
defm kernel : Valued<"kernel", "NAME", "Analyze only this kernel; may be repeated">;
defm call : Valued<"call", "CALL", "Analyze this call of a host function, as in 'scale(x=f32[4096,512], by=2)'; may be repeated">;
defm grid : Valued<"grid", "X,Y,Z", "The grid of each launch">;
defm block : Valued<"block", "X,Y,Z", "The block of each launch">;
defm assume : Valued<"assume", "NAME=VALUE", "The value of a kernel parameter or host variable, or an array's contents, as in index[i]=2*i; may be repeated">;
defm args : Valued<"args", "WORDS", "The program's command line, as in --args='-n 4096'">;
defm workload : Valued<"workload", "FILE", "Take launches and data from a workload, such as `record` writes">;
defm cuda_path : Valued<"cuda-path", "DIR", "The CUDA toolkit, or 'none' for the built-in headers">;
def nvcc : Flag<["--"], "nvcc">, HelpText<"Take device code, registers and spills from the toolkit's nvcc and ptxas">;
defm config : Valued<"config", "FILE", "Use this in place of the nearest .warplint.yaml">;
def warm_l2 : Flag<["--"], "warm-l2">, HelpText<"Keep in L2 what earlier launches left there; the profiler starts cold">;
defm execution_budget : Valued<"execution-budget", "MILLIONS", "Operations for running a launch on its data, where no formula counts it (default: 8; 0 for none)">;
def jobs : JoinedOrSeparate<["-"], "j">, MetaVarName<"N">, HelpText<"Use N cores (default: all)">;
defm shard : Valued<"shard", "I/N", "Analyze every Nth file, from the Ith">;
defm timeout : Valued<"timeout", "SECONDS", "Give up on a file, or stop a recorded program, after this long (default: 300; 0 for never)">;
}

def Findings : OptionGroup<"findings">, HelpText<"FINDINGS">;
let Group = Findings in {
defm checks : Valued<"checks", "GLOBS", "Rules to turn on or, after '-', off: -*,bank-conflict">;
def all_errors : Flag<["--"], "warnings-as-errors">, HelpText<"Make all warnings errors">;
def errors : Joined<["--"], "warnings-as-errors=">, MetaVarName<"GLOBS">, HelpText<"Make the warnings of these rules errors">;
def remarks : Flag<["--"], "remarks">, HelpText<"Also print findings that are too small or too uncertain to warn of">;
def strict : Flag<["--"], "strict">, HelpText<"Exit with 2 if anything at all was left out">;
defm baseline : Valued<"baseline", "FILE", "Leave out the warnings that FILE lists">;
}

def Fixes : OptionGroup<"fixes">, HelpText<"ONLY FOR check">;
let Group = Fixes in {
defm write_baseline : Valued<"write-baseline", "FILE", "List all present warnings in FILE">;
def fix : Flag<["--"], "fix">, HelpText<"Apply the fixes that cannot change behaviour">;
def unsafe_fixes : Flag<["--"], "unsafe-fixes">, HelpText<"Apply the other fixes too">;
def offer_fixes : Flag<["--"], "offer-fixes">, HelpText<"Try fixes, and give them with the findings in any format; each costs a parse">;
def diff : Flag<["--"], "diff">, HelpText<"Print all fixes as a patch, and change nothing">;
}

def Overview : OptionGroup<"summary">, HelpText<"ONLY FOR summary">;
let Group = Overview in
defm top : Valued<"top", "N", "List this many changes and kernels (default: 10)">;

def Compare : OptionGroup<"compare">, HelpText<"ONLY FOR compare">;
let Group = Compare in
def print_command : Flag<["--"], "print-command">, HelpText<"Print the profiler's command that collects what is compared">;

def Sweep : OptionGroup<"sweep">, HelpText<"ONLY FOR sweep">;
let Group = Sweep in {
defm blocks : Valued<"blocks", "SHAPES", "The blocks to try, as 32x8,16x16, or 'auto' (the default if nothing else varies)">;
defm vary : Valued<"vary", "NAME=V,V", "The values to try for a kernel parameter or host variable; may be repeated">;
defm vary_macro : Valued<"vary-macro", "NAME=V,V", "The values to try for a macro; may be repeated">;
defm vary_template : Valued<"vary-template", "NAME=V,V", "The arguments to try for a template's parameter; may be repeated">;
}

def Diff : OptionGroup<"diff">, HelpText<"ONLY FOR diff">;
let Group = Diff in
defm threshold : Valued<"threshold", "PERCENT", "The least change that counts (default: 5)">;

def Record : OptionGroup<"record">, HelpText<"ONLY FOR record">;
let Group = Record in
defm data_limit : Valued<"data-limit", "MIB", "Keep this much of the program's data (default: 128; 0 for none)">;

def Output : OptionGroup<"output">, HelpText<"OUTPUT">;
let Group = Output in {
defm format : Valued<"format", "FORMAT", "One that the command lists below (default: the ending of -o, else text)">;
def output : JoinedOrSeparate<["-"], "o">, MetaVarName<"FILE">, HelpText<"Write to FILE instead of standard output">;
def paths : Flag<["--"], "paths">, HelpText<"In a report, compare each array's loads through L1, L2 only and read-only">;
defm dump_step : Valued<"dump", "STEP", "Print what a step makes, in place of the output: host-ir, host-trace, workload, ir, kernel, launch or prediction; may be repeated">;
def version : Flag<["--"], "version">, HelpText<"Print the version">;
def help : Flag<["--"], "help">, HelpText<"Print this help">;
def : Flag<["-"], "h">, Alias<help>;
}
