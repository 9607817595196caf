import Cubecut.Asummable

/-!
# A normal form for networks

Negate each hidden unit whose output weight is negative, sort the units by weight, and pad with
units of weight 0. The output's bias matters no more: every corner with target 1 simply has more
weight on than every corner with target 0.
-/
namespace Cubecut
open Std Lean.Grind

variable {R : Type} [CommRing R]

/-- The weight that is on at corner `x`. -/
def level (units : List (Pattern × R)) (x : Nat) : R :=
  (units.map fun unit => if unit.1 x then unit.2 else 0).sum

theorem level_cons (unit : Pattern × R) :
    level (unit :: units) x = (if unit.1 x then unit.2 else 0) + level units x := rfl

theorem level_perm {a b : List (Pattern × R)} (h : a.Perm b) : level a x = level b x := by
  induction h <;> grind [level_cons]

def padded (units : List (Pattern × R)) (p : Nat) : Pattern × R :=
  units[p]?.getD (fun _ => false, 0)

theorem weigh_padded {units : List (Pattern × R)} (few : units.length ≤ k) :
    weigh k (fun p => (padded units p).2) (fun p => (padded units p).1 x) = level units x := by
  induction units generalizing k with
  | nil => exact sum_zero
  | cons unit units ih =>
    obtain _ | k := k
    · simp at few
    · rw [weigh_succ, level_cons, ← ih (k := k) (by simpa using few)]
      rfl

variable [LT R] [DecidableLT R]

def upright (unit : Pattern × R) : Pattern × R :=
  (fun x => unit.1 x ^^ decide (unit.2 < 0), if unit.2 < 0 then -unit.2 else unit.2)

theorem level_upright (units : List (Pattern × R)) :
    level (units.map upright) x - level (units.map upright) y = level units x - level units y := by
  induction units with
  | nil => rfl
  | cons unit units ih =>
    simp only [List.map_cons, level_cons]
    grind [upright]

variable [LE R] [IsLinearOrder R] [LawfulOrderLT R] [OrderedRing R]

structure NormalForm (f : BooleanFunction n) (k : Nat) (weight : Nat → R) (s : Nat → Pattern) :
    Prop where
  asummable : ∀ p, Asummable (s p)
  nonnegative : ∀ p, 0 ≤ weight p
  descending : ∀ p, weight (p + 1) ≤ weight p
  separates : ∀ x < 2 ^ n, ∀ y < 2 ^ n, f (corner n x) = some true → f (corner n y) = some false →
    weigh k weight (s · y) < weigh k weight (s · x)

theorem exists_sorted (units : List (Pattern × R)) :
    ∃ sorted : List (Pattern × R), sorted.Perm units ∧ sorted.Pairwise fun a b => b.2 ≤ a.2 :=
  ⟨units.mergeSort fun a b => !decide (a.2 < b.2), List.mergeSort_perm ..,
    (List.pairwise_mergeSort (by grind) (by grind) units).imp (by grind)⟩

theorem Network.padded_upright (net : Network R n)
    (perm : List.Perm units ((net.hidden.map fun unit => (unit.1.pattern, unit.2)).map upright))
    (p : Nat) : Asummable (padded units p).1 ∧ 0 ≤ (padded units p).2 := by
  unfold padded
  cases found : units[p]? with
  | none => exact ⟨.never, by grind⟩
  | some unit =>
    obtain ⟨_, mem, rfl⟩ := List.mem_map.1 (perm.mem_iff.1 (List.mem_of_getElem? found))
    obtain ⟨⟨plane, _⟩, -, rfl⟩ := List.mem_map.1 mem
    exact ⟨plane.asummable.negate _, by grind [upright]⟩

theorem Network.normalForm {net : Network R n} (computes : net.Computes f)
    (few : net.hidden.length ≤ k) : ∃ (weight : Nat → R) (s : _), NormalForm f k weight s := by
  let given := net.hidden.map fun unit => (unit.1.pattern, unit.2)
  have output x : net.output (corner n x) = decide (0 < level given x + net.bias) := by
    simp [given, output, level, Plane.pattern, Function.comp_def]
  obtain ⟨units, perm, sorted⟩ := exists_sorted (given.map upright)
  have good := net.padded_upright perm
  refine ⟨fun p => (padded units p).2, fun p => (padded units p).1,
    fun p => (good p).1, fun p => (good p).2, ?descending, ?separates⟩
  case descending =>
    intro p
    by_cases lt : p + 1 < units.length
    · simpa [padded, lt, Nat.lt_of_succ_lt lt] using
        List.pairwise_iff_getElem.1 sorted p (p + 1) (by omega) lt (by omega)
    · simpa [padded, lt] using (good p).2
  case separates =>
    intro x _ y _ one zero
    have few : units.length ≤ k := by simpa [perm.length_eq, given]
    rw [weigh_padded few, weigh_padded few, level_perm perm, level_perm perm]
    have := level_upright (x := x) (y := y) given
    have := output x ▸ computes _ _ one
    have := output y ▸ computes _ _ zero
    grind

end Cubecut
