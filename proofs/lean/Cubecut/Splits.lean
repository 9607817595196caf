import Cubecut.Corners

/-!
# A split cuts n k - 2 e edges

It has k corners on one side, and e edges among them. In each direction one edge leaves each of the
k corners. That counts a cut edge once, and an edge among them twice.
-/
namespace Cubecut
open Std Lean.Grind

/-- Each corner, once. -/
def corners (n : Nat) : List (Corner n) := (List.range (2 ^ n)).map (corner n)

/-- Each edge, once: from the end that has -1 where the two differ, to the other end. -/
def edges (n : Nat) : List (Corner n × Corner n) :=
  (List.finRange n).flatMap fun j => ((corners n).filter (!· j)).map fun x => (x, x.flip j)

theorem mem_corners : ∀ x : Corner n, x ∈ corners n :=
  forall_corners.1 fun _ lt => List.mem_map_of_mem (List.mem_range.2 lt)

theorem nodup_corners : (corners n).Nodup := by
  refine List.pairwise_map.2 (List.nodup_range.imp_of_mem fun {x y} hx hy ne same => ne ?_)
  refine Nat.eq_of_testBit_eq fun j => ?_
  by_cases lt : j < n
  · exact congrFun same ⟨j, lt⟩
  · have : 2 ^ n ≤ 2 ^ j := Nat.pow_le_pow_right (by decide) (by omega)
    rw [Nat.testBit_lt_two_pow (by grind), Nat.testBit_lt_two_pow (by grind)]

/-- A reflection of the cube permutes its corners. -/
theorem countP_flip (P : Corner n → Bool) (j : Fin n) :
    (corners n).countP (fun x => P (x.flip j)) = (corners n).countP P := by
  have nodup : ((corners n).map (·.flip j)).Nodup :=
    List.pairwise_map.2 <| nodup_corners.imp fun ne same => ne <| by
      simpa only [flip_flip] using congrArg (Corner.flip · j) same
  have perm := (List.perm_ext_iff_of_nodup nodup nodup_corners).2 fun x =>
    iff_of_true (List.mem_map.2 ⟨x.flip j, mem_corners _, flip_flip x⟩) (mem_corners x)
  rw [← perm.countP_eq P, List.countP_map]
  rfl

private theorem in_one_direction (side : Corner n → Bool) (j : Fin n) :
    (corners n).countP (fun x => (side x != side (x.flip j)) && !x j)
      + 2 * (corners n).countP (fun x => (side x && side (x.flip j)) && !x j)
      = (corners n).countP side := by
  have upper := countP_flip (fun x => side x && x j) j
  simp only [show ∀ x : Corner n, x.flip j j = !x j by simp [Corner.flip]] at upper
  suffices ∀ xs : List (Corner n),
      xs.countP (fun x => (side x != side (x.flip j)) && !x j)
        + 2 * xs.countP (fun x => (side x && side (x.flip j)) && !x j)
        + xs.countP (fun x => side x && x j)
        = xs.countP side + xs.countP (fun x => side (x.flip j) && !x j) by
    have := this (corners n)
    omega
  intro xs
  induction xs with
  | nil => rfl
  | cons x xs ih =>
    simp only [List.countP_cons]
    cases side x <;> cases side (x.flip j) <;> cases x j <;> simp <;> omega

/-- It holds for any set of corners, whether or not a plane cuts it off. -/
theorem edges_leaving (side : Corner n → Bool) :
    (edges n).countP (fun (x, y) => side x != side y)
      + 2 * (edges n).countP (fun (x, y) => side x && side y) = n * (corners n).countP side := by
  conv => rhs; arg 1; rw [← List.length_finRange (n := n)]
  unfold edges
  induction List.finRange n with
  | nil => simp
  | cons j rest ih =>
    have := in_one_direction side j
    simp only [List.flatMap_cons, List.countP_append, List.countP_map, List.countP_filter,
      Function.comp_def, List.length_cons, Nat.succ_mul] at ih ⊢
    omega

variable {R : Type} [CommRing R] [LE R] [LT R] [DecidableLT R] [IsLinearOrder R] [LawfulOrderLT R]

instance (p : Plane R n) : Decidable (p.Cuts x y) := by
  unfold Plane.Cuts
  infer_instance

/-- A plane through no corner, with k corners above it and e edges among them. -/
theorem edges_cut (p : Plane R n) (no_ties : ∀ x, p.value x ≠ 0) :
    let k := (corners n).countP fun x => 0 < p.value x
    let e := (edges n).countP fun (x, y) => 0 < p.value x ∧ 0 < p.value y
    ((edges n).countP fun (x, y) => p.Cuts x y : Nat) = (n * k - 2 * e : Int) := by
  have total := edges_leaving fun x => 0 < p.value x
  have cuts (x y) : decide (p.Cuts x y) = (decide (0 < p.value x) != decide (0 < p.value y)) := by
    have := no_ties x
    have := no_ties y
    grind [Plane.Cuts]
  simp only [cuts, Bool.decide_and] at total ⊢
  omega

end Cubecut
