import Cubecut.Evaluation

/-!
# n planes along the diagonal compute n-bit parity

A corner's level is its number of coordinates that are -1. One plane lies between each two levels,
and the output unit adds and subtracts them in turn.
-/
namespace Cubecut
open Std Lean.Grind

def Corner.level (x : Corner n) : Nat := (List.ofFn x).count false

/-- The plane x1 + .. + xn = n - 2 t - 1. Its unit is on at the levels above `t`. -/
def diagonalPlane (n t : Nat) : Plane Int n := ⟨fun _ => -1, n - 2 * t - 1⟩

def diagonalNetwork (n : Nat) : Network Int n :=
  ⟨(List.range n).map fun t => (diagonalPlane n t, if t % 2 = 0 then 1 else -1), 0⟩

theorem Corner.level_le (x : Corner n) : x.level ≤ n := by
  simpa [level] using List.count_le_length (a := false) (l := List.ofFn x)

theorem Corner.level_succ (x : Corner (n + 1)) :
    x.level = level (fun j => x j.succ) + if x 0 then 0 else 1 := by
  cases h : x 0 <;> simp [level, List.ofFn_succ, h]

theorem Corner.level_flip (x : Corner n) (j : Fin n) :
    (x.flip j).level = x.level + 1 ∨ x.level = (x.flip j).level + 1 := by
  induction n with
  | zero => exact j.elim0
  | succ n ih =>
    rw [level_succ x, level_succ (x.flip j)]
    cases j using Fin.cases with
    | zero => cases h : x 0 <;> simp [flip, h, Fin.succ_ne_zero]
    | succ j =>
      have rest : (fun i : Fin n => x.flip j.succ i.succ) = flip (fun i => x i.succ) j := by
        funext i
        simp [flip]
      have first : x.flip j.succ 0 = x 0 := by simp [flip, (Fin.succ_ne_zero j).symm]
      have := ih (fun i => x i.succ) j
      rw [rest, first]
      omega

/-- Where all weights are equal, only the level matters. -/
theorem value_of_equal_weights (w b : Int) (x : Corner n) :
    Plane.value ⟨fun _ => w, b⟩ x = w * (n - 2 * x.level) + b := by
  simp only [Plane.value, Int.add_left_inj]
  induction n with
  | zero => simp [sum, Corner.level]
  | succ n ih =>
    rw [sum, ih, Corner.level_succ x]
    cases x 0 <;> grind

theorem diagonalPlane_value (x : Corner n) :
    (diagonalPlane n t).value x = 2 * x.level - 2 * t - 1 := by
  rw [diagonalPlane, value_of_equal_weights]
  omega

theorem diagonalNetwork_computes (n : Nat) : (diagonalNetwork n).Computes (parity n) := by
  intro x target wanted
  have alternating (k : Nat) : ((List.range k).map fun t =>
      if 0 < (diagonalPlane n t).value x then (if t % 2 = 0 then 1 else -1 : Int) else 0).sum
      = (min k x.level % 2 : Nat) := by
    induction k with
    | zero => simp
    | succ k ih =>
      rw [List.range_succ, List.map_append, List.sum_append, ih]
      simp only [List.map_cons, List.map_nil, List.sum_cons, List.sum_nil, diagonalPlane_value]
      omega
  have := x.level_le
  obtain rfl : (x.level % 2 == 1) = target := Option.some.inj wanted
  simp only [Network.output, diagonalNetwork, List.map_map, Function.comp_def, alternating]
  grind

variable (R : Type) [CommRing R] [LE R] [LT R] [DecidableLT R] [IsLinearOrder R] [LawfulOrderLT R]
  [OrderedRing R]

theorem parity_width_at_most (n : Nat) : WidthAtMost R (parity n) n :=
  widthAtMost_of_network _ ⟨diagonalNetwork_computes n, by simp [diagonalNetwork]⟩

end Cubecut
