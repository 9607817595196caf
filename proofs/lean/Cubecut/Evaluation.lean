import Cubecut.Corners

/-!
# Bounds that need only a look at each corner

Planes with integer coefficients are evaluated over the integers, and then serve in every ordered
ring. The lower bounds 0 and 1 need no formula either.
-/
namespace Cubecut
open Std Lean.Grind
attribute [local instance] Ring.intCast

/-- The plane with these weights. -/
def plane (w : List Int) (b : Int) : Plane Int n := ⟨fun j => w.getD j 0, b⟩

instance (planes : List (Plane Int n)) : Decidable (CutsAll planes f) := by
  unfold CutsAll Plane.Cuts
  infer_instance

instance (net : Network Int n) : Decidable (net.Computes f) := by
  unfold Network.Computes
  infer_instance

instance (net : Network Int n) : Decidable (net.ComputesWith direct f) := by
  unfold Network.ComputesWith
  infer_instance

variable {R : Type} [CommRing R] {n : Nat} {f : BooleanFunction n}

def Plane.cast (p : Plane Int n) : Plane R n := ⟨fun j => p.w j, p.b⟩

theorem sum_cast (term : Fin n → Int) : ((sum term : Int) : R) = sum fun j => (term j : R) := by
  induction n with
  | zero => exact Ring.intCast_zero
  | succ n ih => simp only [sum, Ring.intCast_add, ih]

theorem Plane.value_cast (p : Plane Int n) : (p.cast : Plane R n).value x = (p.value x : Int) := by
  simp only [value, cast, Ring.intCast_add, sum_cast, Ring.intCast_mul]
  congr 2
  funext j
  cases x j <;> simp [Ring.intCast_neg, Ring.intCast_one]

section Ordered
variable [LE R] [LT R] [IsLinearOrder R] [LawfulOrderLT R] [OrderedRing R]

theorem cast_positive (a : Int) : (0 : R) < a ↔ 0 < a := by
  have := OrderedRing.pos_intCast_of_pos (R := R) a
  have := OrderedRing.nonpos_intCast_of_nonpos (R := R) a
  grind

theorem cast_negative (a : Int) : (a : R) < 0 ↔ a < 0 := by
  have := Ring.intCast_neg (α := R) a ▸ cast_positive (R := R) (-a)
  grind

theorem cutNumberAtMost_of_planes (planes : List (Plane Int n))
    (h : CutsAll planes f ∧ planes.length ≤ k) : CutNumberAtMost R f k := by
  refine ⟨planes.map Plane.cast, fun x j one zero => ?_, by simpa using h.2⟩
  obtain ⟨p, mem, cut⟩ := h.1 x j one zero
  refine ⟨p.cast, List.mem_map_of_mem mem, ?_⟩
  simpa only [Plane.Cuts, Plane.value_cast, cast_positive, cast_negative] using cut

def Network.cast (net : Network Int n) : Network R n :=
  ⟨net.hidden.map fun unit => (unit.1.cast, unit.2), net.bias⟩

variable [DecidableLT R]

theorem Network.output_cast (net : Network Int n) :
    (net.cast : Network R n).output x = net.output x := by
  rw [cast, Network.output, Network.output, decide_eq_decide, ← cast_positive (R := R),
    Ring.intCast_add]
  refine Iff.of_eq (congrArg (fun total : R => 0 < total + net.bias) ?_)
  induction net.hidden with
  | nil => exact Ring.intCast_zero.symm
  | cons unit rest ih =>
    simp only [List.map_cons, List.sum_cons, Ring.intCast_add, ih]
    simp only [Plane.value_cast, cast_positive]
    split <;> simp only [Ring.intCast_zero]

theorem widthAtMost_of_network (net : Network Int n)
    (h : net.Computes f ∧ net.hidden.length ≤ k) : WidthAtMost R f k :=
  ⟨net.cast, fun x target wanted => net.output_cast.trans (h.1 x target wanted),
    by simpa [Network.cast] using h.2⟩

/-- The plane `direct` holds the shortcuts and the output's bias. -/
theorem widthWithShortcutsAtMost_of_network (hidden : List (Plane Int n × Int))
    (direct : Plane Int n)
    (h : Network.ComputesWith ⟨hidden, direct.b⟩ direct.w f ∧ hidden.length ≤ k) :
    WidthWithShortcutsAtMost R f k := by
  refine ⟨Network.cast ⟨hidden, direct.b⟩, direct.cast.w, fun x target wanted => ?_,
    by simpa [Network.cast] using h.2⟩
  rw [← h.1 x target wanted, ← Network.output_cast (R := R)]
  exact congrArg (fun bias => Network.output ⟨_, bias⟩ x) direct.value_cast

end Ordered

variable [LT R]

theorem cutNumberAtLeast_zero : CutNumberAtLeast R f 0 := fun _ _ => Nat.zero_le _

/-- Some edge is required. -/
theorem cutNumberAtLeast_one (h : ¬∀ x j, f x = some true → f (x.flip j) ≠ some false) :
    CutNumberAtLeast R f 1
  | [], cuts => (h fun x j one zero => by simpa using cuts x j one zero).elim
  | _ :: _, _ => by simp

variable [DecidableLT R]

theorem widthAtLeast_zero : WidthAtLeast R f 0 := fun _ _ => Nat.zero_le _

/-- Both targets occur. -/
theorem widthAtLeast_one (h : ∀ target, ¬∀ x, f x ≠ some target) : WidthAtLeast R f 1
  | ⟨[], bias⟩, computes =>
    (h (!decide (0 < 0 + bias)) fun x wanted => by
      simpa [Network.output] using computes x _ wanted).elim
  | ⟨_ :: _, _⟩, _ => by simp

end Cubecut
