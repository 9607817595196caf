import Cubecut.Geometry

/-! # Corners as numbers: coordinate `j` of corner number `x` is bit `j` of `x` -/
namespace Cubecut

def corner (n x : Nat) : Corner n := fun j => x.testBit j

/-- The number that has these `n` bits. -/
def ofBits (bit : Nat → Bool) : Nat → Nat
  | 0 => 0
  | n + 1 => if bit n then ofBits bit n ||| 2 ^ n else ofBits bit n

@[simp] theorem testBit_ofBits : (ofBits bit n).testBit j = (j < n && bit j) := by
  induction n with
  | zero => simp [ofBits]
  | succ n ih => grind [ofBits]

theorem ofBits_lt : ofBits bit n < 2 ^ n :=
  Nat.lt_pow_two_of_testBit _ fun j _ => by rw [testBit_ofBits]; grind

theorem forall_corners {P : Corner n → Prop} : (∀ x < 2 ^ n, P (corner n x)) ↔ ∀ x, P x := by
  refine ⟨fun all x => ?_, fun all _ _ => all _⟩
  have : corner n (ofBits (fun j => if h : j < n then x ⟨j, h⟩ else false) n) = x := by
    funext j
    simp [corner]
  exact this ▸ all _ ofBits_lt

instance {P : Corner n → Prop} [DecidablePred P] : Decidable (∀ x, P x) :=
  decidable_of_iff ((List.range (2 ^ n)).all fun x => P (corner n x)) <| by
    simpa using forall_corners

theorem flip_flip (x : Corner n) : (x.flip j).flip j = x := by
  funext i
  by_cases same : i = j <;> simp [Corner.flip, same]

def neighbours (n x : Nat) : List Nat := (List.range n).map fun j => x ^^^ 2 ^ j

theorem flip_of_mem_neighbours (h : y ∈ neighbours n x) :
    ∃ j, corner n y = (corner n x).flip j ∧ corner n x = (corner n y).flip j := by
  obtain ⟨j, lt, rfl⟩ := List.mem_map.1 h
  refine ⟨⟨j, List.mem_range.1 lt⟩, ?_, ?_⟩ <;> funext i <;>
    simp only [corner, Corner.flip, Nat.testBit_xor, Nat.testBit_two_pow] <;> grind

theorem lt_of_mem_neighbours (hx : x < 2 ^ n) (h : y ∈ neighbours n x) : y < 2 ^ n := by
  obtain ⟨j, lt, rfl⟩ := List.mem_map.1 h
  exact Nat.xor_lt_two_pow hx (Nat.pow_lt_pow_right (by decide) (List.mem_range.1 lt))

/-- A name for the vector x - y: the coordinates that differ, and those where `x` has the +1. -/
def difference (x y : Nat) : Nat × Nat := (x ^^^ y, x &&& (x ^^^ y))

/-- Coordinate `j` of (x - y) / 2. -/
def step (x y j : Nat) : Int := (x.testBit j).toInt - (y.testBit j).toInt

theorem difference_eq_iff : difference x y = difference u v ↔ ∀ j, step x y j = step u v j := by
  simp only [difference, Prod.mk.injEq, Nat.eq_iff_testBit_eq (n := _ ^^^ _),
    Nat.eq_iff_testBit_eq (n := _ &&& _), ← forall_and, Nat.testBit_xor, Nat.testBit_and, step]
  refine forall_congr' fun j => ?_
  cases x.testBit j <;> cases y.testBit j <;> cases u.testBit j <;> cases v.testBit j <;> decide

end Cubecut
