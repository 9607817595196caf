import Cubecut.Diagonal
import Cubecut.Sums

/-!
# S(m + n) ≤ S(m) + S(n), and so S(n) ≤ 8 ⌈n / 10⌉

S(n) is the cut number of `parity n`, which requires every edge. Planes that cut all edges of the
m-cube cut, in a larger cube, all edges in those m directions.
-/
namespace Cubecut
open Std Lean.Grind

def Corner.left (x : Corner (m + n)) : Corner m := fun j => x (j.castAdd n)
def Corner.right (x : Corner (m + n)) : Corner n := fun j => x (j.natAdd m)

section
variable (x : Corner (m + n))

theorem Corner.left_flip_left (j : Fin m) : (x.flip (j.castAdd n)).left = x.left.flip j := by
  funext i
  simp [left, flip, Fin.ext_iff]

theorem Corner.right_flip_left (j : Fin m) : (x.flip (j.castAdd n)).right = x.right := by
  funext i
  exact if_neg (by simp [Fin.ext_iff]; omega)

theorem Corner.left_flip_right (j : Fin n) : (x.flip (j.natAdd m)).left = x.left := by
  funext i
  exact if_neg (by simp [Fin.ext_iff]; omega)

theorem Corner.right_flip_right (j : Fin n) : (x.flip (j.natAdd m)).right = x.right.flip j := by
  funext i
  simp [right, flip, Fin.ext_iff]

end

variable {R : Type} [CommRing R]

theorem sum_in_two (term : Fin (m + n) → R) :
    sum term =
      sum (fun j : Fin m => term (j.castAdd n)) + sum fun j : Fin n => term (j.natAdd m) := by
  have last {k} (term : Fin (k + 1) → R) :
      sum term = sum (fun j : Fin k => term j.castSucc) + term (Fin.last k) := by
    induction k with
    | zero => simp only [sum]; grind
    | succ k ih => rw [sum, ih, sum]; exact (AddCommMonoid.add_assoc ..).symm
  induction n with
  | zero => exact (AddCommMonoid.add_zero _).symm
  | succ n ih =>
    rw [last (k := m + n) term, ih, last (k := n)]
    exact AddCommMonoid.add_assoc ..

/-- The weights of `p`, and then those of `q`. -/
def Plane.join (p : Plane R m) (q : Plane R n) : Plane R (m + n) :=
  ⟨Fin.addCases p.w q.w, p.b + q.b⟩

theorem Plane.value_join (p : Plane R m) (q : Plane R n) :
    (p.join q).value x = p.value x.left + q.value x.right := by
  simp only [value, join, sum_in_two, Fin.addCases_left, Fin.addCases_right, Corner.left,
    Corner.right]
  grind

def Plane.zero : Plane R n := ⟨fun _ => 0, 0⟩

theorem Plane.value_zero : (zero : Plane R n).value x = 0 := by
  simp only [value, zero, Semiring.zero_mul, sum_zero, Semiring.add_zero]

/-- The plane on the face where the last `n` inputs are +1. -/
def Plane.onFace (p : Plane R (m + n)) : Plane R m :=
  ⟨fun j => p.w (j.castAdd n), sum (fun j : Fin n => p.w (j.natAdd m)) + p.b⟩

theorem Plane.value_onFace (p : Plane R (m + n)) (on_face : x.right = fun _ => true) :
    p.onFace.value x.left = p.value x := by
  have ones (j : Fin n) : x (j.natAdd m) = true := congrFun on_face j
  simp only [value, onFace, sum_in_two, ones, Corner.left, if_true, Semiring.mul_one]
  exact (AddCommMonoid.add_assoc ..).symm

variable [LT R]

/-- Parity requires every edge. -/
theorem cutsAll_parity {planes : List (Plane R n)} :
    CutsAll planes (parity n) ↔ ∀ x j, ∃ p ∈ planes, p.Cuts x (x.flip j) := by
  refine ⟨fun cuts x j => ?_, fun cuts x j _ _ => cuts x j⟩
  have one (y : Corner n) (odd : y.level % 2 = 1) : parity n y = some true :=
    congrArg (fun rest => some (rest == 1)) odd
  have zero (y : Corner n) (even : y.level % 2 = 0) : parity n y = some false :=
    congrArg (fun rest => some (rest == 1)) even
  have := x.level_flip j
  by_cases odd : x.level % 2 = 1
  · exact cuts x j (one _ odd) (zero _ (by omega))
  · obtain ⟨p, mem, cut⟩ := cuts (x.flip j) j (one _ (by omega))
      (zero _ (by rw [flip_flip]; omega))
    rw [flip_flip] at cut
    exact ⟨p, mem, cut.symm⟩

/-- S(m + n) ≤ S(m) + S(n) -/
theorem slicing_subadditive (first : CutNumberAtMost R (parity m) a)
    (second : CutNumberAtMost R (parity n) b) : CutNumberAtMost R (parity (m + n)) (a + b) := by
  obtain ⟨ps, cuts_left, _⟩ := first
  obtain ⟨qs, cuts_right, _⟩ := second
  refine ⟨ps.map (·.join .zero) ++ qs.map (Plane.join .zero), cutsAll_parity.2 fun x j => ?_,
    by simp; omega⟩
  cases j using Fin.addCases with
  | left j =>
    obtain ⟨p, mem, cut⟩ := cutsAll_parity.1 cuts_left x.left j
    refine ⟨_, List.mem_append_left _ (List.mem_map_of_mem mem), ?_⟩
    simpa only [Plane.Cuts, Plane.value_join, Plane.value_zero, Semiring.add_zero,
      Corner.left_flip_left] using cut
  | right j =>
    obtain ⟨q, mem, cut⟩ := cutsAll_parity.1 cuts_right x.right j
    refine ⟨_, List.mem_append_right _ (List.mem_map_of_mem mem), ?_⟩
    simpa only [Plane.Cuts, Plane.value_join, Plane.value_zero, AddCommMonoid.zero_add,
      Corner.right_flip_right] using cut

/-- S(m) ≤ S(n) for m ≤ n -/
theorem slicing_monotone (le : m ≤ n) (larger : CutNumberAtMost R (parity n) k) :
    CutNumberAtMost R (parity m) k := by
  obtain ⟨more, rfl⟩ := Nat.exists_eq_add_of_le le
  obtain ⟨planes, cuts, _⟩ := larger
  refine ⟨planes.map Plane.onFace, cutsAll_parity.2 fun x j => ?_, by simpa⟩
  obtain ⟨y, rfl, on_face⟩ : ∃ y : Corner (m + more), y.left = x ∧ y.right = fun _ => true :=
    ⟨Fin.addCases x fun _ => true, by funext i; simp [Corner.left],
      by funext i; simp [Corner.right]⟩
  obtain ⟨p, mem, cut⟩ := cutsAll_parity.1 cuts y (j.castAdd more)
  refine ⟨_, List.mem_map_of_mem mem, ?_⟩
  rwa [Plane.Cuts, ← Corner.left_flip_left, p.value_onFace on_face,
    p.value_onFace ((y.right_flip_left j).trans on_face)]

/--
The last four weights of the 8 planes of Soiffer et al. (2026), arXiv:2602.16807, scaled to
integers. Each has the bias -1, and the weight -4 on the first six inputs.
-/
def lastFour : List (Plane Int 4) :=
  [[2, 6, -16, -2], [-2, -6, 16, 2], [-2, 16, 6, -2], [2, -16, -6, 2],
    [8, -2, 2, -14], [-8, 2, -2, 14], [14, 2, 2, 8], [-14, -2, -2, -8]].map (plane · (-1))

def eightPlanes : List (Plane Int (6 + 4)) := lastFour.map (Plane.join ⟨fun _ => -4, 0⟩)

/-- Of the first six inputs only the level matters, so the kernel visits 7 x 16 points. -/
theorem eightPlanes_cut_all : CutsAll eightPlanes (parity (6 + 4)) := by
  let value (q : Plane Int 4) (level : Nat) (y : Corner 4) : Int :=
    -4 * ((6 : Nat) - 2 * level) + 0 + q.value y
  let Opposite (a b : Int) : Prop := (a < 0 ∧ 0 < b) ∨ (b < 0 ∧ 0 < a)
  have between : ∀ level < 6, ∀ y, ∃ q ∈ lastFour,
      Opposite (value q level y) (value q (level + 1) y) := by decide +kernel
  have within : ∀ level ≤ 6, ∀ (y : Corner 4) j, ∃ q ∈ lastFour,
      Opposite (value q level y) (value q level (y.flip j)) := by decide +kernel
  refine cutsAll_parity.2 fun x j => ?_
  suffices ∃ q ∈ lastFour,
      Opposite (value q x.left.level x.right) (value q (x.flip j).left.level (x.flip j).right) by
    obtain ⟨q, mem, cut⟩ := this
    refine ⟨_, List.mem_map_of_mem mem, ?_⟩
    simpa only [Plane.Cuts, Plane.value_join, value_of_equal_weights] using cut
  have := x.left.level_le
  cases j using Fin.addCases with
  | left j =>
    rw [Corner.left_flip_left, Corner.right_flip_left]
    have := (x.left.flip j).level_le
    obtain up | down := x.left.level_flip j
    · exact up ▸ between _ (by omega) _
    · obtain ⟨q, mem, cut⟩ := between (x.left.flip j).level (by omega) x.right
      exact ⟨q, mem, down ▸ cut.symm⟩
  | right j =>
    rw [Corner.left_flip_right, Corner.right_flip_right]
    exact within _ this _ _

variable (R) [LE R] [IsLinearOrder R] [LawfulOrderLT R] [OrderedRing R]

/-- S(n) ≤ 8 ⌈n / 10⌉ -/
theorem slicing_at_most (n : Nat) : CutNumberAtMost R (parity n) (8 * ((n + 9) / 10)) := by
  have ten : CutNumberAtMost R (parity 10) 8 :=
    cutNumberAtMost_of_planes eightPlanes ⟨eightPlanes_cut_all, by decide⟩
  have copies (count : Nat) : CutNumberAtMost R (parity (10 * count)) (8 * count) := by
    induction count with
    | zero => exact ⟨[], fun _ j => j.elim0, Nat.le_refl _⟩
    | succ count ih => exact slicing_subadditive ih ten
  exact slicing_monotone (by omega) (copies _)

end Cubecut
