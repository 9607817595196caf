/-
Checks a refutation from `cubecut export CERT --to dimacs` with Lean's verified LRAT checker.

    lean --run examples/check_lrat.lean FILE.cnf FILE.lrat
-/
import Std.Tactic.BVDecide
open Std.Sat Std.Tactic.BVDecide

/-- Lean counts variables from 0, and DIMACS from 1. -/
def readClause (line : String) : CNF.Clause Nat :=
  ((line.splitOn " ").map String.toInt!).dropLast.map fun n => (n.natAbs - 1, decide (0 < n))

def main : List String → IO UInt32
  | [cnf, lrat] => do
    let lines := (← IO.FS.lines cnf).filter fun l => !(l.startsWith "c" || l.startsWith "p")
    let refuted := LRAT.check (← LRAT.loadLRATProof lrat) ⟨lines.map readClause⟩
    IO.println (if refuted then "unsatisfiable" else "rejected")
    return if refuted then 0 else 1
  | _ => do
    IO.eprintln "give a CNF file and an LRAT file"
    return 2
